import { batch, computed, signal } from "@preact/signals";
import { isRecord } from "../api/record";
import type { Protocol } from "../generated/score/score.js";
import { builtInProtocols } from "./catalogue";

/** The option of the protocol select that stands for a protocol opened from a file. */
export const FROM_FILE = "file";

/** A built-in protocol's name, or `FROM_FILE`. It changes at once, before the scoring module has started. */
export const protocolChoice = signal("clinical");
/** The last protocol file that was opened. */
export const protocolFile = signal<{ name: string; protocol: Protocol } | null>(null);

const chosen = signal<{ choice: string; protocol: Protocol } | null>(null);
const changed = signal<Protocol | null>(null);

/** The protocol of a saved evaluation, in force while that is open. */
export const borrowedProtocol = signal<Protocol | null>(null);

/** The chosen protocol before the user's changes. */
export const baseProtocol = computed(() => chosen.value?.protocol ?? null);
/** The protocol in force, with the user's changes. Null only while the scoring module starts. */
export const protocol = computed(
  () => borrowedProtocol.value ?? (chosen.value?.choice === protocolChoice.value ? changed.value : null),
);

export function sameValue(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Changes the protocol through a copy. Scoring starts again, unless only `report` changed. */
export function changeProtocol(change: (draft: Protocol) => void): void {
  const target = borrowedProtocol.peek() ? borrowedProtocol : changed;
  const draft = structuredClone(target.peek());
  if (!draft) return;
  change(draft);
  target.value = draft;
}

/** Undoes the user's changes to these parts of the protocol. */
export function resetProtocol(...parts: (keyof Protocol)[]): void {
  const base = baseProtocol.peek();
  if (base)
    changeProtocol((draft) => Object.assign(draft, Object.fromEntries(parts.map((part) => [part, base[part]]))));
}

/** Switches protocol. What the user changed, such as how a file is read, is carried over. */
export async function chooseProtocol(choice: string): Promise<void> {
  protocolChoice.value = choice;
  const builtIn = await builtInProtocols();
  const next = choice === FROM_FILE ? protocolFile.value?.protocol : builtIn.find(({ name }) => name === choice);
  if (!next || protocolChoice.value !== choice) return;
  batch(() => {
    changed.value = chosen.value ? (carry(chosen.value.protocol, changed.value, next) as Protocol) : next;
    chosen.value = { choice, protocol: next };
  });
}

/** Puts a saved protocol in force exactly as it is, so that it reruns the same analysis. */
export function adoptProtocol(name: string, saved: Protocol): void {
  batch(() => {
    protocolFile.value = { name, protocol: saved };
    protocolChoice.value = FROM_FILE;
    chosen.value = { choice: FROM_FILE, protocol: saved };
    changed.value = saved;
  });
}

/** `next`, with each field in which `edited` differs from `base`. */
function carry(base: unknown, edited: unknown, next: unknown): unknown {
  if (sameValue(base, edited)) return next;
  if (!isRecord(base) || !isRecord(edited) || !isRecord(next)) return edited;
  const keys = new Set([...Object.keys(next), ...Object.keys(edited)]);
  const fields = [...keys].map((key) => [key, carry(base[key], edited[key], next[key])]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}
