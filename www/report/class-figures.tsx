import { classCharts, modelKey } from "../figures";
import type { Evaluation } from "../generated/score/score.js";
import { plural } from "../ui";
import type { Sheet } from "./sheet";
import { WIDTH } from "./widths";

/** Up to this many classes get full-size figures. More get a row of miniatures each. */
const FULL_SIZE_CLASSES = 3;
const MINIATURE_WIDTH = 132;
/** The charts that have room for only one model. */
const ONE_MODEL = ["calibration", "scores"];

async function fullSize(sheet: Sheet, evaluation: Evaluation, leader: number): Promise<void> {
  const { cohort, models } = evaluation;
  for (const [index, { name }] of cohort.classes.entries()) {
    const about = (model?: string): string =>
      [cohort.classes.length > 1 && name, models.length > 1 && model].filter(Boolean).join(", ");
    const charts = (model: number) => classCharts(evaluation, { model, class: index });
    const shared = charts(leader)
      .filter((chart) => !ONE_MODEL.includes(chart.name))
      .map((chart) => ({ chart, about: about() }));
    const own = models.flatMap((result, model) =>
      charts(model)
        .filter((chart) => ONE_MODEL.includes(chart.name))
        .map((chart) => ({ chart, about: about(result.name) })),
    );
    // A model's calibration and scores stand side by side, which an odd number of shared figures would upset.
    await sheet.figures([...shared.slice(0, 2), ...own, ...shared.slice(2)]);
  }
}

async function miniatures(sheet: Sheet, evaluation: Evaluation, model: number): Promise<void> {
  const several = evaluation.models.length > 1;
  await sheet.write(
    <div class="miniatures-key">
      <p class="note">
        {sheet.figureTitle("Each class")} A symbol marks the decisions in force, and an upright dotted line the
        threshold. Dashed grey lines show guessing, perfect calibration, and acting on everyone. Scores of positive
        cases point up, and those of negative cases down.
        {several && ` Calibration and scores are those of ${evaluation.models[model]?.name}.`}
        {evaluation.models.some(({ runs }) => runs > 1) && " Of a model with several runs, the first run is drawn."}
      </p>
      {several && sheet.drawing(() => modelKey(evaluation, WIDTH))}
    </div>,
  );
  for (const [index, { name, positives, negatives }] of evaluation.cohort.classes.entries()) {
    await sheet.write(
      <div class="miniatures">
        <h3>
          {name}{" "}
          <span class="note">
            {plural(positives, "positive")}, {plural(negatives, "negative")}
          </span>
        </h3>
        <div class="figures">
          {classCharts(evaluation, { model, class: index }).map((chart) => (
            <figure key={chart.name}>
              <figcaption>{chart.title}</figcaption>
              {sheet.drawing(() => chart.draw(MINIATURE_WIDTH).svg)}
            </figure>
          ))}
        </div>
      </div>,
    );
  }
}

/** Every figure of every class. Those with room for only one model show `model`. */
export function writeClasses(sheet: Sheet, evaluation: Evaluation, model: number): Promise<void> {
  return (evaluation.cohort.classes.length > FULL_SIZE_CLASSES ? miniatures : fullSize)(sheet, evaluation, model);
}
