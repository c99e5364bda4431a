/** Keys and list indexes, from an object down to one of its fields. */
export type FieldPath = readonly (string | number)[];

/** Such as `spec.shares[0].maximum.resources["nvidia.com/gpu"]`. */
export function formatPath(path: FieldPath): string {
  return path
    .map((step) => (typeof step === "string" && /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`))
    .join("")
    .replace(/^\./, "");
}
