import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdir, mkdtemp, rename, rm, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const TEMPORAL_VERSION = "1.7.0";
const TEMPORAL_RELEASE = `https://github.com/temporalio/cli/releases/download/v${TEMPORAL_VERSION}`;
const ARCH = process.arch === "x64" ? "amd64" : process.arch;
export const TEMPORAL_ARCHIVE = `temporal_cli_${TEMPORAL_VERSION}_${process.platform}_${ARCH}.tar.gz`;

const execute = promisify(execFile);

/** Chrome for Testing. Google publishes no checksums for it, so the check is that it runs. */
export async function downloadChrome(folder: string, signal: AbortSignal): Promise<void> {
  const { Browser, detectBrowserPlatform, install, resolveBuildId } =
    await import("@puppeteer/browsers");
  const platform = detectBrowserPlatform();
  if (!platform) throw new Error("there is no build for this system");
  const buildId = await resolveBuildId(Browser.CHROME, platform, "stable");
  const { executablePath } = await install({ browser: Browser.CHROME, buildId, cacheDir: folder });
  await execute(executablePath, ["--version"], { signal });
  await mkdir(join(folder, "bin"), { recursive: true });
  await rm(join(folder, "bin", "chrome"), { force: true });
  await symlink(executablePath, join(folder, "bin", "chrome"));
}

/** The release archive, checked against the release's list of SHA-256 sums. */
export async function downloadTemporal(
  folder: string,
  signal: AbortSignal,
  release: string = TEMPORAL_RELEASE,
): Promise<void> {
  const name = TEMPORAL_ARCHIVE;
  const sums = (await fetchBytes(`${release}/checksums.txt`, signal)).toString();
  const archive = await fetchBytes(`${release}/${name}`, signal);
  const sum = createHash("sha256").update(archive).digest("hex");
  if (!sums.includes(`${sum}  ${name}`)) throw new Error(`${name} does not match its checksum`);

  await mkdir(join(folder, "bin"), { recursive: true });
  const unpacked = await mkdtemp(join(folder, "unpack-"));
  try {
    await writeFile(join(unpacked, name), archive);
    await execute("tar", ["-xzf", name, "temporal"], { cwd: unpacked, signal });
    await rename(join(unpacked, "temporal"), join(folder, "bin", "temporal"));
  } finally {
    await rm(unpacked, { recursive: true, force: true });
  }
}

async function fetchBytes(url: string, signal: AbortSignal): Promise<Buffer> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}
