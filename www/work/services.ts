/** What a workspace needs of its surroundings. The page gives the browser's; tests give their own. */

export interface Workers {
  compile(): Promise<WebAssembly.Module>;
  /** A worker that takes the compiled module as its first message. */
  start(): Worker;
}

export interface ScoringWorkers extends Workers {
  /** The module that a worker asks for when the scoring module is not enough. */
  compileStudy(): Promise<WebAssembly.Module>;
}

/** A list of values under a name, which outlasts the tab. Nothing exists until something is added. */
export interface Shelf<T> {
  exists(): Promise<boolean>;
  read(): Promise<T[]>;
  add(value: T): Promise<void>;
  erase(): Promise<void>;
}

export interface Services {
  scorer: ScoringWorkers;
  runner: Workers;
  storage<T>(name: string): Shelf<T>;
}
