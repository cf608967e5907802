import type { ComponentChildren, JSX } from "preact";
import { Icon } from "./icon";

export type Tone = "info" | "good" | "warning" | "error";

interface NoticeProps {
  tone?: Tone;
  title?: string;
  /** Buttons that answer or dismiss the notice. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** A message in the flow of the page. An error is announced at once. */
export function Notice({ tone = "info", title, actions, children }: NoticeProps): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <Icon name={tone} />
      <div class="stack tight">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
        {actions && <div class="row">{actions}</div>}
      </div>
    </div>
  );
}

/** A word or two of status, such as a verdict. */
export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}
