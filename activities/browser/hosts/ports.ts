import { execFile } from "node:child_process";
import { readdir, readFile, readlink } from "node:fs/promises";
import { unlessCode, unlessMissing } from "../../../common/errors.js";

const LISTENING = "0A";

/** The IPv4 TCP ports on which a process listens. None if it has ended. */
export async function listeningPortsOf(pid: number): Promise<number[]> {
  const listing = process.platform === "linux" ? fromProc(pid) : fromLsof(pid);
  return (await unlessCode(["ENOENT", "ESRCH", "EACCES"], listing)) ?? [];
}

async function fromProc(pid: number): Promise<number[]> {
  const files = await readdir(`/proc/${pid}/fd`);
  const open = await Promise.all(
    files.map((fd) => unlessMissing(readlink(`/proc/${pid}/fd/${fd}`))),
  );
  return (await readFile(`/proc/${pid}/net/tcp`, "utf8")).split("\n").flatMap((line) => {
    const { 1: local = "", 3: state, 9: inode } = line.trim().split(/\s+/);
    const isOurs = state === LISTENING && open.includes(`socket:[${inode}]`);
    return isOurs ? [Number.parseInt(local.slice(-4), 16)] : [];
  });
}

function fromLsof(pid: number): Promise<number[]> {
  const flags = ["-nP", "-a", "-p", String(pid), "-i4TCP", "-sTCP:LISTEN", "-Fn"];
  // It fails when it finds nothing, and its output then says as much.
  return new Promise((resolve) => {
    execFile("lsof", flags, { timeout: 5000 }, (_, output) =>
      resolve([...output.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port))),
    );
  });
}
