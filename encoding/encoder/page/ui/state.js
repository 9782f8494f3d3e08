// How far the user has come, and which steps that opens.

import { mark, showIf } from "./view.js";

export const state = {
  project: null, // the core's account of the pack and the keys
  data: null, // the chosen data file
  mapping: null,
  checked: false,
  upload: null,
  recipient: null, // the core's account of a reviewer's or an analyst's keys
  batch: null,
};

export function update(changes) {
  const { project, data, checked, upload, recipient, batch } = Object.assign(state, changes);
  const { unlocked, confirmed, takesFields = true } = project ?? {};
  mark("pack", { open: true, done: project });
  mark("key", { open: project, done: unlocked });
  mark("code", { open: unlocked, done: confirmed });
  mark("data", { open: project, done: data });
  mark("columns", { open: data && takesFields, done: checked });
  mark("profile", { open: checked, done: checked });
  mark("audit", { open: checked && takesFields });
  if (!checked) showIf({ hasMeasures: false });
  mark("encode", { open: checked, done: upload });
  for (const step of ["results", "disclose", "bias", "release"]) mark(step, { open: unlocked });
  mark("own-key", { open: true, done: recipient });
  mark("own-card", { open: recipient });
  mark("batch", { open: recipient, done: batch });
  for (const step of ["pairs", "decisions"]) mark(step, { open: batch });
  showIf({ reviews: recipient?.facts.Reviewer });
  showIf({ takesFields, hasLinkageSchema: !takesFields, hasUploaded: project?.hasUploaded });
  showIf({ unconfirmed: !confirmed, toEncode: confirmed && !upload, encoded: upload });
}

/** For example "veilmatch-harbour-clinic-reply.json". */
export function fileName(ending, owner = state.project.facts["You act for"]) {
  const words = owner.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return ["veilmatch", ...words.slice(0, 5), ending].join("-");
}
