/** What each step is for, and what goes into each of its places. */
import type { Place, StepName } from "../work/places";

export const PURPOSES: Record<Exclude<StepName, "score">, { title: string; about: string }> = {
  sample: {
    title: "Choose which films to read",
    about:
      "Readers’ time is scarce. This draws the patients whose films tell most, and gives each a weight that carries the result back to all of them.",
  },
  read: {
    title: "Read the films, blinded",
    about:
      "Make a worklist. Each reader opens this same page, adds the worklist and the images, and sees one film at a time.",
  },
  agree: {
    title: "Make the truth from the readings",
    about: "See how well the readers agree, make one truth table of their answers, and settle what they dispute.",
  },
  readers: {
    title: "Compare readers with and without the model",
    about:
      "For a study in which the same readers read the same films in two or more arms. To set the model itself against readers, give their readings to Score.",
  },
  monitor: {
    title: "Follow a model over time",
    about: "See whether its scores, its failures or your patients have changed, and since when. It needs no truth.",
  },
  pool: {
    title: "Pool several hospitals",
    about: "Combine their results without sharing a case, and see what range to expect at the next hospital.",
  },
};

export const CONTENTS: Partial<Record<Place, string>> = {
  "sample/predictions": "The model’s scores for all the cases to draw from.",
  "sample/truth": "Labels taken from the reports, for example. They may be wrong: they only guide the draw.",
  "agree/readings": "One table for each reader, or one table with a column that names the reader.",
  "agree/adjudication": "The adjudicator’s answers on the disputed cases.",
  "score/sample": "The file that Sample made. Its weights carry the result back to all your cases.",
  "score/readings": "To set the model against readers, give their answers on these cases.",
  "readers/truth": "What each case really shows, established without these readings.",
  "readers/readings": "Every reader’s answers in every arm.",
  "monitor/predictions":
    "One table, or a folder of exports. Dates come from a column, or from the headers of added DICOM images.",
  "monitor/truth": "Truth for some of the cases adds sensitivity and specificity.",
  "pool/sites":
    "Site summaries, saved evaluations, or a table of published sites (site, tp, fp, fn, tn or site, auroc, se).",
};
