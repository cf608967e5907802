import type * as bindings from "../generated/study/study.js";

/** Everything that a scoring worker offers: its free functions and the methods of its `Scorer`. */
type Calls = Omit<typeof bindings & bindings.Scorer, "default" | "initSync" | "Scorer" | "free" | symbol>;

export type Method = keyof Calls;
type Call<M extends Method> = Calls[M] extends (...values: infer V) => infer R ? { values: V; result: R } : never;
type BlobsForBytes<V> = { [I in keyof V]: Uint8Array extends V[I] ? Blob : Uint8Array[] extends V[I] ? Blob[] : V[I] };

/** A method's arguments, with a Blob wherever Rust takes bytes. */
export type Values<M extends Method> = Extract<BlobsForBytes<Call<M>["values"]>, unknown[]>;
export type Result<M extends Method> = Call<M>["result"];

/** What a worker sends to be given the study module. */
export const STUDY_WANTED = "study";

export interface Request {
  method: string;
  values: unknown[];
}

export type Reply =
  | { kind: "value"; value: unknown }
  | { kind: "refused"; error: unknown }
  | { kind: "unreadable" }
  | { kind: "trapped" };
