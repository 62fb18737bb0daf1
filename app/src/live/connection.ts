/** The line to the server, which is taken up again whenever it drops. */
import { type Command, type News, unpack } from "./messages";

const RETRY_MS = 1000;

export class Connection {
  private socket: WebSocket | null = null;

  constructor(
    private readonly hear: (news: News) => void,
    private readonly lost: () => void,
  ) {}

  readonly send = (command: Command): void => {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(command));
  };

  open(): void {
    const socket = new WebSocket(`ws://${location.host}/live`);
    this.socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.send({ type: "next" });
    socket.onmessage = ({ data }) => {
      const news = unpack(data);
      if (!news.sound) requestAnimationFrame(() => this.socket === socket && this.send({ type: "next" }));
      this.hear(news);
    };
    socket.onclose = () => {
      this.lost();
      setTimeout(() => this.open(), RETRY_MS);
    };
  }
}
