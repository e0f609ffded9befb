import { describe } from "./protocol";

/** Something that is fetched once, and again after a failure. */
export class Download<T> {
  value: T | undefined;
  #pending: Promise<void> | undefined;

  constructor(
    readonly name: string,
    readonly fetch: () => Promise<T>,
  ) {}

  start(): Promise<void> {
    this.#pending ??= this.fetch().then(
      (value) => {
        this.value = value;
      },
      (error: unknown) => {
        this.forget();
        throw new Error(`${this.name} could not be downloaded (${describe(error)})`);
      },
    );
    return this.#pending;
  }

  forget(): void {
    this.value = undefined;
    this.#pending = undefined;
  }
}
