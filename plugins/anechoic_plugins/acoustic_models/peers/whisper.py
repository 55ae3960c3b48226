"""OpenAI's Whisper through transformers, allowed to write only the task's words."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from anechoic import (
    SAMPLE_RATE,
    AnechoicError,
    Parameters,
    Recognizer,
    Samples,
    Word,
    import_extra,
)
from anechoic_plugins.acoustic_models.peers.pretrained import Pretrained

_WINDOW = 30 * SAMPLE_RATE
_MOST_WORDS_PER_SECOND = 5

Spelling = tuple[int, ...]


class Whisper(Pretrained):
    """Whisper, decoding greedily among the task's words. It gives no times of single words."""

    name = "whisper"

    model: str = "openai/whisper-tiny"
    """A name on the Hugging Face hub, downloaded at first use, or a folder."""

    def check_installed(self) -> None:
        import_extra("torch", extra="whisper")
        import_extra("transformers", extra="whisper")

    def recognizer(self, parameters: Parameters) -> Recognizer:
        return _Transcriber(self.model, tuple(parameters["vocabulary"].tolist()))


@functools.lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    transformers = import_extra("transformers", extra="whisper")
    try:
        processor = transformers.WhisperProcessor.from_pretrained(name)
        network = transformers.WhisperForConditionalGeneration
        return processor, network.from_pretrained(name, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise AnechoicError(f"cannot load the Whisper model {name}: {error}") from error


class _Transcriber(Recognizer):
    def __init__(self, name: str, vocabulary: tuple[str, ...]) -> None:
        self.vocabulary = vocabulary
        self._torch = import_extra("torch", extra="whisper")
        self._processor, self._model = _load(name)
        tokenizer = self._processor.tokenizer
        task = ["<|en|>", "<|transcribe|>"] if self._model.generation_config.is_multilingual else []
        self._prompt = tuple(
            tokenizer.convert_tokens_to_ids(["<|startoftranscript|>", *task, "<|notimestamps|>"])
        )
        self._end = (tokenizer.eos_token_id,)
        # Marks and capitals are allowed, because Whisper is far less sure of text without them.
        forms = {f" {form}": word for word in vocabulary for form in (word, word.capitalize())}
        self._spellings: dict[Spelling, str | None] = {
            tuple(tokenizer.encode(form, add_special_tokens=False)): word
            for form, word in (forms | dict.fromkeys(",.")).items()
        }

    def recognize(self, signals: Sequence[Samples]) -> list[list[Word]]:
        with self._torch.inference_mode():
            return [list(self._words(samples)) for samples in signals]

    def _words(self, samples: Samples) -> Iterator[Word]:
        for start in range(0, len(samples), _WINDOW):
            window = samples[start : start + _WINDOW]
            if window.any():
                for text in self._transcribe(window):
                    yield Word(text, start / SAMPLE_RATE, (start + len(window)) / SAMPLE_RATE)

    def _transcribe(self, samples: Samples) -> Iterator[str]:
        features = self._processor(
            samples / abs(samples).max() / 2, sampling_rate=SAMPLE_RATE, return_tensors="pt"
        )
        encoded = self._model.get_encoder()(features.input_features)
        tokens, cache = self._prompt, None
        begun: Spelling = ()
        words_left = 1 + _MOST_WORDS_PER_SECOND * len(samples) // SAMPLE_RATE
        for _ in range(self._model.config.max_target_positions - len(self._prompt)):
            output = self._model(
                encoder_outputs=encoded,
                decoder_input_ids=self._torch.tensor([tokens]),
                cache=cache,
                use_cache=True,
            )
            finished, begun = self._best_continuation(begun, output.logits[0, -1])
            if finished:
                yield finished
                words_left -= 1
            if begun == self._end or not words_left:
                return
            tokens, cache = begun[-1:], output.cache

    def _best_continuation(self, begun: Spelling, logits: Any) -> tuple[str | None, Spelling]:
        """The word that the best allowed token closes, if any, and the spelling then under way."""
        choices: list[tuple[str | None, Spelling]] = [
            (None, spelling[: len(begun) + 1])
            for spelling in self._spellings
            if len(spelling) > len(begun) and spelling[: len(begun)] == begun
        ]
        if not begun or begun in self._spellings:
            closed = self._spellings.get(begun)
            choices += [(closed, spelling[:1]) for spelling in [*self._spellings, self._end]]
        return choices[int(logits[[spelling[-1] for _, spelling in choices]].argmax())]
