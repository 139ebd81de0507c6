export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: (string | number)[]): boolean {
  return error instanceof Error && "code" in error && codes.some((code) => code === error.code);
}

/** The value, or undefined if the promise rejects with one of these codes. */
export async function unlessCode<T>(codes: string[], promise: Promise<T>): Promise<T | undefined> {
  try {
    return await promise;
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** The value, or undefined if the file it was to come from does not exist. */
export function unlessMissing<T>(reading: Promise<T>): Promise<T | undefined> {
  return unlessCode(["ENOENT"], reading);
}

/** The value, or undefined if the promise rejects with an error of this class. */
export async function unlessThrown<T>(
  expected: new (...args: never[]) => Error,
  promise: Promise<T>,
): Promise<T | undefined> {
  try {
    return await promise;
  } catch (error) {
    if (error instanceof expected) return undefined;
    throw error;
  }
}

export function stackOf(error: unknown): string {
  return (error instanceof Error && error.stack) || String(error);
}
