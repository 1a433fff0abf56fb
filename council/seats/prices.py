"""What tokens cost: the user's own figures, or the list prices that genai-prices ships."""

from dataclasses import dataclass

import genai_prices

from council.model.seat import Usage


@dataclass(frozen=True)
class Pricing:
    """`listings` are (provider, model) pairs to look up in order; `rates` take their place."""

    listings: tuple[tuple[str, str], ...] = ()
    rates: tuple[float, float] | None = None  # US dollars per million tokens, in and out

    def price(self, usage: Usage, searches: int = 0) -> float | None:
        if self.rates == (0, 0):
            return 0.0
        if usage.input_tokens is None or usage.output_tokens is None:
            return None
        if self.rates:
            return (usage.input_tokens * self.rates[0] + usage.output_tokens * self.rates[1]) / 1e6
        prices = (
            _list_price(provider, model, usage, searches) for provider, model in self.listings
        )
        return next((price for price in prices if price is not None), None)


def _list_price(provider: str, model: str, usage: Usage, searches: int) -> float | None:
    try:
        counted = genai_prices.Usage(
            input_tokens=usage.input_tokens,
            cache_read_tokens=usage.cached_tokens,
            cache_write_tokens=usage.cache_write_tokens,
            output_tokens=usage.output_tokens,
            web_searches=searches or None,
        )
        total = genai_prices.calc_price(counted, model, provider_id=provider).total_price
    except (LookupError, ValueError):  # an unlisted model, or counts that do not add up
        return None
    return float(total) or None  # some models are listed without a price
