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
  if (!chosen) return null;
  return (
    <GuessList
      questions={guesses.map(({ text, choices, file }) => ({ text, choices, owner: ownerOf(chosen, file) }))}
    />
  );
}

/** `remarks` have nothing to overrule. */
export function GuessList({
  questions,
  remarks = [],
}: {
  questions: Question[];
  remarks?: string[];
}): JSX.Element | null {
  const texts = [...new Set([...remarks, ...questions.map(({ text }) => text)])];
  if (texts.length === 0) return null;
  return (
    <ul class="guesses">
      {texts.map((text) => (
        <li key={text}>
          {text} <ChoiceButtons quiet questions={questions.filter((question) => question.text === text)} />
        </li>
      ))}
    </ul>
  );
}
