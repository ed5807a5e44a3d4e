"""How large things may be. Each is a setting: `max_cells` is `LIFECTL_MAX_CELLS`."""

from dataclasses import dataclass

from lifecore.errors import BadInput


class OverLimit(BadInput):
    """A figure is over the limit that is the field `setting` of `Limits`."""

    def __init__(self, message: str, setting: str) -> None:
        super().__init__(message)
        self.setting = setting


@dataclass(frozen=True)
class Limits:
    max_file_bytes: int = 256 << 20
    max_cells: int = 1 << 34
    max_live_cells: int = 200_000_000
    max_tree_nodes: int = 5_000_000
    max_coordinate: int = 1 << 62
    max_side: int = 2_000_000_000
    max_drawn_cells: int = 100_000_000
    max_frames: int = 2_000
    hashlife_bytes: int = 1 << 30

    def check(self, setting: str, figure: int, what: str) -> None:
        """Refuse a figure over its limit. `what` reads like "The number of cells"."""
        limit = getattr(self, setting)
        if figure > limit:
            shown = f"{figure:,}" if figure < 10**30 else f"over 2^{figure.bit_length() - 1}"
            raise OverLimit(
                f"{what} is too large: {shown}, and the limit is {limit:,}. "
                f"To allow more, set LIFECTL_{setting.upper()}.",
                setting,
            )
