import { useEffect } from "preact/hooks";

const REGIONS = "dialog, section, main, aside, header";

/** When the control that has the focus goes, or is disabled, the focus moves to what held it and not to the page's top. */
export function useKeptFocus(): void {
  useEffect(() => {
    let around: Element[] = [];
    const note = ({ target }: FocusEvent): void => {
      around = [];
      for (let element = target as Element | null; element; element = element.parentElement) around.push(element);
    };
    const observer = new MutationObserver(() => {
      const [last] = around;
      const isLost = last && (!last.isConnected || last.matches(":disabled"));
      if (!isLost || (document.activeElement !== document.body && document.activeElement !== last)) return;
      const region =
        around.find((element) => element.isConnected && element.matches(REGIONS)) ?? document.querySelector("main");
      if (!(region instanceof HTMLElement)) return;
      region.tabIndex = -1;
      region.focus({ preventScroll: true });
    });
    observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
    addEventListener("focusin", note);
    return () => {
      observer.disconnect();
      removeEventListener("focusin", note);
    };
  }, []);
}
