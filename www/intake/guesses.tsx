import type { JSX } from "preact";
import type { Choice, Guess, Protocol } from "../generated/score/score.js";
import { scorer } from "../state";
import { reread } from "../state/analysis";
import { Button } from "../ui";

/** The answers to a question, or the other readings of a guess. Choices worded alike, each for its own file, are one button. */
export function ChoiceButtons({ choices, quiet = false }: { choices: Choice[]; quiet?: boolean }): JSX.Element {
  const choose = async (label: string, current: Protocol): Promise<Protocol> => {
    let next = current;
    for (const choice of choices) if (choice.label === label) next = await scorer.ask("chooseOption", next, choice);
    return next;
  };
  return (
    <>
      {[...new Set(choices.map(({ label }) => label))].map((label) => (
        <Button
          key={label}
          kind={quiet ? "quiet" : "plain"}
          small={quiet}
          onClick={() => reread((current) => choose(label, current))}
        >
          {label}
        </Button>
      ))}
    </>
  );
}

/** What was detected in a file, each with the ways to overrule it. */
export function Guesses({ guesses }: { guesses: Guess[] }): JSX.Element | null {
  if (guesses.length === 0) return null;
  return (
    <ul class="guesses">
      {[...new Set(guesses.map(({ text }) => text))].map((text) => (
        <li key={text}>
          {text}{" "}
          <ChoiceButtons quiet choices={guesses.flatMap((guess) => (guess.text === text ? guess.choices : []))} />
        </li>
      ))}
    </ul>
  );
}
