// The receiving half of a WebSocket. Node has a client of its own only from version 22.

import type { Socket } from "node:net";

const CLOSE = 8;
const PING = 9;

interface Frame {
  isLast: boolean;
  opcode: number;
  payload: Buffer;
  end: number;
}

/** The frame that `bytes` start with, once it is whole. A server masks none. */
function frameIn(bytes: Buffer): Frame | null {
  if (bytes.length < 2) return null;
  const [first, short] = [bytes.readUInt8(0), bytes.readUInt8(1) & 0x7f];
  const start = short === 127 ? 10 : short === 126 ? 4 : 2;
  if (bytes.length < start) return null;
  const end = start + (short === 127 ? Number(bytes.readBigUInt64BE(2)) : short === 126 ? bytes.readUInt16BE(2) : short);
  return bytes.length < end ? null : { isLast: first >= 0x80, opcode: first & 0x0f, payload: bytes.subarray(start, end), end };
}

/** Each message as text, until the other side closes. */
export async function* messages(socket: Socket): AsyncGenerator<string> {
  let unread: Buffer = Buffer.alloc(0);
  const parts: Buffer[] = [];
  for await (const chunk of socket) {
    unread = Buffer.concat([unread, chunk]);
    for (let frame; (frame = frameIn(unread)); unread = unread.subarray(frame.end)) {
      const { isLast, opcode, payload } = frame;
      if (opcode === CLOSE) return;
      // A pong, under a mask of zeros.
      if (opcode === PING) socket.write(Buffer.from([0x8a, 0x80 | payload.length, 0, 0, 0, 0, ...payload]));
      if (opcode > CLOSE) continue;
      parts.push(payload);
      if (isLast) yield Buffer.concat(parts.splice(0)).toString();
    }
  }
}
