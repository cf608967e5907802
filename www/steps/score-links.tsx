/** What Score takes from the other steps, and gives to them. */
import type { JSX } from "preact";
import { GuessList } from "../intake/guesses";
import { Disclosure } from "../ui";
import { filesAt } from "../work/places";
import { useWorkspace } from "../workspace/context";
import { Choices } from "./choices";
import { SiteSummaryButton } from "./site-summary";
import { Slot } from "./slot";

export function ScoreLinks(): JSX.Element {
  const { isLive, joined, protocol, work } = useWorkspace();
  const hasReadings = isLive.value && filesAt(work.value.placed, "score/readings").length > 0;
  return (
    <section id="score-links" class="card">
      <Disclosure key={hasReadings} open={hasReadings} summary="Weights, readers and other hospitals">
        <div class="columns wide">
          {isLive.value && <Slot place="score/sample" />}
          {isLive.value && <Slot place="score/readings" />}
          <SiteSummaryButton />
        </div>
        {hasReadings && protocol.value && <Choices form="score" plan={protocol.value} columns={[]} />}
        {hasReadings && <GuessList remarks={joined.value?.remarks ?? []} questions={[]} />}
      </Disclosure>
    </section>
  );
}
