/** The page's shared parts. Their looks are in ../styles. */
export { Button } from "./button";
export { Dialog } from "./dialog";
export { Disclosure } from "./disclosure";
export { download } from "./download";
export { Checkbox, choicesOf, Field, NumberField, Refusals, Select, TextField, type Choice } from "./field";
export { formatBytes, formatCount, formatPercent, plural } from "./format";
export { Icon } from "./icon";
export { Badge, Notice, type Tone } from "./notice";
export { Table } from "./table";
export { History, UndoButton } from "./undo";
