import type { JSX } from "preact";
import type { Guess } from "../generated/score/score.js";
import { ownerOf } from "../state/joining";
import { Button } from "../ui";
import type { Question } from "../work/settings";
import { useWorkspace } from "../workspace/context";

/** The answers to a question, or the other readings of a guess. Choices worded alike, each for its own file, are one button. */
export function ChoiceButtons({ questions, quiet = false }: { questions: Question[]; quiet?: boolean }): JSX.Element {
  const { answer } = useWorkspace();
  const labels = new Set(questions.flatMap(({ choices }) => choices.map(({ label }) => label)));
  return (
    <>
      {[...labels].map((label) => (
        <Button key={label} kind={quiet ? "quiet" : "plain"} small={quiet} onClick={() => answer(questions, label)}>
          {label}
        </Button>
      ))}
    </>
  );
}

/** What was detected in a file, each with the ways to overrule it. */
export function Guesses({ guesses }: { guesses: Guess[] }): JSX.Element | null {
  const { selection } = useWorkspace();
  const chosen = selection.value;
  if (guesses.length === 0 || !chosen) return null;
  const questions = guesses.map(({ text, choices, file }) => ({ text, choices, owner: ownerOf(chosen, file) }));
  return (
    <ul class="guesses">
      {[...new Set(guesses.map(({ text }) => text))].map((text) => (
        <li key={text}>
          {text} <ChoiceButtons quiet questions={questions.filter((question) => question.text === text)} />
        </li>
      ))}
    </ul>
  );
}
