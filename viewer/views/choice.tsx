import type { JSX } from 'preact';

/** Options side by side, of which one is in force. */
export function Choice<Option extends string>(props: {
  label: string;
  options: readonly Option[];
  /** What the options are called, if not by themselves. */
  titles?: Readonly<Record<Option, string>>;
  chosen: Option | undefined;
  onChoose: (option: Option) => void;
}): JSX.Element {
  return (
    <div class="choice" role="radiogroup" aria-label={props.label}>
      {props.options.map((option) => (
        <button
          role="radio"
          aria-checked={option === props.chosen}
          onClick={() => {
            props.onChoose(option);
          }}
        >
          {props.titles?.[option] ?? option}
        </button>
      ))}
    </div>
  );
}
