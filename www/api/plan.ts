import * as bindings from "../generated/study/study.js";
import { textOf, type NamedFile } from "./file.js";
import { withModule } from "./score.js";

export interface PlanRequest extends bindings.PlanRequest {
  /** A saved evaluation, which fills in what is not given. */
  pilot?: NamedFile;
  /** The pilot's class and model to plan for, where it has several. */
  class?: string;
  model?: string;
}

export type Plan = bindings.StudyPlan & Omit<bindings.Planned, "plan">;

/** How many cases a study needs. */
export function plan(request: PlanRequest): Promise<Plan> {
  return withModule(() => {
    const { pilot, ...rest } = request;
    const { class: named = null, model = null, ...inputs } = rest;
    // Without a pilot, `class` and `model` are passed on, to be refused as any unknown field is.
    const { plan: sizes, ...wording } = pilot
      ? bindings.planStudy(inputs, { text: textOf(pilot), name: pilot.name, class: named, model })
      : bindings.planStudy(rest, null);
    return { ...sizes, ...wording };
  });
}
