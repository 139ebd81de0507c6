import { z } from "zod";

/** An id names a folder and an S3 prefix too, and `/` parts it from the ids of its children. */
export const Id = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,79}$/,
    "must be up to 80 letters, digits, dots, dashes or underscores, starting with a letter or digit",
  );
