import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Workspace } from "./workspace";

export const WorkspaceContext = createContext<Workspace | null>(null);

/** The workspace that a component is drawn for. */
export function useWorkspace(): Workspace {
  const workspace = useContext(WorkspaceContext);
  if (!workspace) throw new Error("This component must be drawn inside a WorkspaceContext.");
  return workspace;
}
