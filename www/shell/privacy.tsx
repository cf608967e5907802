import type { JSX } from "preact";
import { Dialog } from "../ui";

/** For an information governance officer. docs/privacy.md says the same. */
export function Privacy({ onClose }: { onClose: () => void }): JSX.Element {
  const policy = document.querySelector<HTMLMetaElement>('meta[http-equiv="Content-Security-Policy"]')?.content;
  return (
    <Dialog title="Privacy: nothing leaves this computer" onClose={onClose}>
      <p>
        cxr-eval is one file that runs inside this browser tab. It has no server, account, analytics or update check,
        and it works with the network unplugged.
      </p>
      <h3>What is read</h3>
      <p>
        Only the files and folders that you add. They are never changed. From DICOM headers it keeps the identifiers
        needed to match images to your table (SOP, series and study UID, accession number, patient id) and view, sex,
        age, manufacturer, institution and month. Names and birth dates are never kept.
      </p>
      <h3>What is stored</h3>
      <p>
        Nothing, unless you ask. Your data is in this tab’s memory and goes when you close the tab. No cookie is set,
        and nothing about patients goes into the address bar or the console. If you choose to keep a model run in the
        browser so that it can be resumed, image paths, the header fields above and scores are stored on this computer
        until you press the button that erases them. Other pages opened from files may reach that storage, so each entry
        is encrypted under a key that only its own image and the model give.
      </p>
      <h3>What the downloads hold</h3>
      <ul>
        <li>
          <strong>No identifiers:</strong> the report holds no image, case id, patient id, study date or file name.
        </li>
        <li>
          <strong>Summary figures:</strong> results, comparisons and the saved evaluation hold no case or patient id,
          but do hold the names of models and subgroups, however small the subgroup. A column that identifies patients
          cannot make subgroups, and a label that could be a day or an id is replaced by a number.
        </li>
        <li>
          <strong>Identifiers:</strong> the workspace (which a passphrase encrypts), predictions, logits, the image
          index, left-out rows, splits, case marks and partial runs. Treat them as patient data.
        </li>
      </ul>
      <h3>How to check this yourself</h3>
      <ol>
        <li>Disconnect the computer from the network, open this file and run a whole evaluation. Everything works.</li>
        <li>
          Press F12, choose Network and run an evaluation. Only addresses that begin with blob: or data: appear, and
          those are this tab’s own memory.
        </li>
        <li>In the same tools choose Application (in Firefox, Storage). It is empty.</li>
        <li>Compare this file’s SHA-256 with the one published with the release.</li>
      </ol>
      <h3>What the browser enforces</h3>
      {policy ? (
        <>
          <p>This content security policy makes the browser refuse any connection, even to where the page came from:</p>
          <pre class="policy">{policy.replaceAll(/;\s*/g, ";\n")}</pre>
        </>
      ) : (
        <p>
          <strong>This copy has no content security policy.</strong> Use the released file for patient data.
        </p>
      )}
      <p>
        A policy cannot stop a page from navigating to another address or from using WebRTC. This page does neither. It
        asks the browser not to translate or spell-check its text, which would send that text away; do not force a
        translation from the browser’s menu. Browser extensions and the operating system are outside its control.
      </p>
    </Dialog>
  );
}
