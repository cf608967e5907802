import type { ComponentChildren, JSX } from "preact";

/** A table that scrolls sideways, by keyboard too, when it is too wide. Give numeric cells the class `number`. */
export function Table({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="table-frame" tabIndex={0}>
      <table class="table">
        <caption class="visually-hidden">{label}</caption>
        {children}
      </table>
    </div>
  );
}
