import type { ComponentProps, JSX } from "preact";

interface ButtonProps extends Omit<ComponentProps<"button">, "class" | "type"> {
  /** `primary` is the one next step of a screen; `quiet` has no frame. */
  kind?: "primary" | "plain" | "quiet";
  small?: boolean;
}

export function Button({ kind = "plain", small = false, ...rest }: ButtonProps): JSX.Element {
  return <button type="button" class={`button ${kind}${small ? " small" : ""}`} {...rest} />;
}
