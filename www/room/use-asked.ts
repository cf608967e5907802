import { useEffect, useMemo, useState } from "preact/hooks";
import { messageOf } from "../work/errors";

/** A worker's answer, or why there is none. Both are absent while it is awaited. */
export interface Asked<T> {
  value?: T;
  problem?: string;
}

/** Asks again whenever an input changes, and never gives the answer to an earlier question. */
export function useAsked<T>(ask: () => Promise<T>, inputs: unknown[]): Asked<T> {
  const question = useMemo(() => ({}), inputs);
  const [answer, setAnswer] = useState<Asked<T> & { question: object }>();
  useEffect(() => {
    let wanted = true;
    void ask()
      .then(
        (value) => ({ value }),
        (error: unknown) => ({ problem: messageOf(error) }),
      )
      .then((found) => wanted && setAnswer({ question, ...found }));
    return () => {
      wanted = false;
    };
  }, [question]);
  return answer?.question === question ? answer : {};
}
