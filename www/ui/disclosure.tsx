import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

interface DisclosureProps {
  summary: ComponentChildren;
  /** Whether it starts open. */
  open?: boolean;
  children: ComponentChildren;
}

/** Detail on request. Its content is not drawn while it is shut. */
export function Disclosure({ summary, open = false, children }: DisclosureProps): JSX.Element {
  const [shown, setShown] = useState(open);
  return (
    <details
      class="disclosure"
      open={shown}
      onToggle={(event) => {
        setShown(event.currentTarget.open);
      }}
    >
      <summary>{summary}</summary>
      {shown && <div class="stack">{children}</div>}
    </details>
  );
}
