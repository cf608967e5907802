import type { JSX } from "preact";
import type { Choice, Guess } from "../generated/score/score.js";
import { attempt, scorer } from "../state";
import { whilePending } from "../state/analysis";
import { changeReading } from "../state/protocol";
import { Button } from "../ui";

/** The answers to a question, or the other readings of a guess. */
export function ChoiceButtons({ choices, quiet = false }: { choices: Choice[]; quiet?: boolean }): JSX.Element {
  const choose = (choice: Choice): void =>
    attempt(() => whilePending(() => changeReading((current) => scorer.ask("chooseOption", current, choice))));
  return (
    <>
      {choices.map((choice) => (
        <Button key={choice.label} kind={quiet ? "quiet" : "plain"} small={quiet} onClick={() => choose(choice)}>{choice.label}</Button>
      ))}
    </>
  );
}

/** What was detected in a file, each with the ways to overrule it. */
export function Guesses({ guesses }: { guesses: Guess[] }): JSX.Element | null {
  if (guesses.length === 0) return null;
  return (
    <ul class="guesses">
      {guesses.map(({ text, choices }) => (
        <li key={text}>{text} <ChoiceButtons quiet choices={choices} /></li>
      ))}
    </ul>
  );
}
