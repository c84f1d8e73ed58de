// The framing that all three model APIs stream their replies in.

export const serverSentEvents = (events) => ({
  type: "text/event-stream",
  body: events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join(""),
});
