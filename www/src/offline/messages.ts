/** A page of one deployment sends these to the service worker of the next, so they never change. */
export type Order = "keep-all" | "take-over";

/** The URLs that a page downloaded, perhaps before the service worker ran. It gets no answer. */
export type Used = string[];

/** The answer on the message's port: why the order was not carried out, or `undefined`. */
export type Failure = string | undefined;
