import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Button, Icon } from "../ui";
import { until } from "../work/store";
import { useWorkspace } from "../workspace/context";

interface FinalButtonProps {
  kind?: "primary" | "plain";
  onPress: () => Promise<void>;
  children: ComponentChildren;
}

/**
 * A download, enabled while every number is final. Pressing it may end an entry, which starts the scoring again:
 * that press then waits for the new result.
 */
export function FinalButton({ kind = "plain", onPress, children }: FinalButtonProps): JSX.Element {
  const { attempt, isBusy, isFinal } = useWorkspace();
  const [held, setHeld] = useState(false);
  const [working, setWorking] = useState(false);
  const press = async (): Promise<void> => {
    setHeld(false);
    setWorking(true);
    try {
      await until(() => !isBusy.value);
      if (isFinal.peek()) await onPress();
    } finally {
      setWorking(false);
    }
  };
  return (
    <Button
      kind={kind}
      disabled={!isFinal.value && !held}
      aria-busy={working}
      style={{ cursor: working ? "progress" : undefined }}
      onPointerDown={() => setHeld(isFinal.peek())}
      onPointerLeave={({ pointerType }) => pointerType !== "touch" && setHeld(false)}
      onPointerCancel={() => setHeld(false)}
      onClick={() => working || attempt(press)}
    >
      <Icon name="download" />
      {children}
    </Button>
  );
}
