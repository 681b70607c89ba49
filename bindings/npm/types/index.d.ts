/** How to optimise. None of these changes a shader's interface. */
export interface Optimisation {
  /** `2` gives the fastest shader, and is the default. `"s"` gives the shortest text. */
  level?: 0 | 1 | 2 | "s";
  /** `"relaxed"` by default. `"fast"` can change the picture. */
  float?: "strict" | "relaxed" | "fast";
  /** By default, only what loses on none is done. */
  gpus?: ("adreno" | "mali" | "apple" | "amd")[];
  /** Forms that some drivers get wrong, such as `"switch"`. */
  avoid?: string[];
  /** The path of the `lunargoo` program. By default `$LUNARGOO_PROGRAM`, or else the one in this package. */
  program?: string;
}

/** How to read and write a shader that is a file. */
export interface FileOptions {
  /** Folders to search for `#include`. */
  include?: string[];
  defines?: Record<string, string | number>;
  /** Macros that the application defines at run time. Their `#if`s are kept. */
  keepMacros?: string[];
  /** Such as `"100"` for WebGL 1, or `"300es"` for WebGL 2. By default, the shader's own version. */
  target?: string;
  /** More options, as on the command line. The result must be text. */
  arguments?: string[];
}

export interface TranslateOptions extends Optimisation, FileOptions {
  /** What paths are relative to. By default, the working directory. */
  root?: string;
}

export interface Message {
  severity: "note" | "warning" | "error" | "fault";
  message: string;
  /** It may be an included file. */
  file: string | null;
  line: number | null;
  /** Counted from 1. */
  column: number | null;
  /** As the command prints it. */
  rendered: string;
}

export interface Translation {
  /** `null` if the shader was refused. */
  text: string | null;
  messages: Message[];
  /** The absolute paths of the other files that were read, as far as they are known. */
  dependencies: string[];
}

/** Translates one shader, whose stage comes from its name. It rejects if the program cannot be run as asked. */
export function translate(file: string, options?: TranslateOptions): Promise<Translation>;
