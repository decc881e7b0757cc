"""Text labels in Matplotlib figures: font selection, measurement, and positioning without overlaps."""

from collections.abc import Iterable

import numpy as np
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from wordkin.common.errors import format_list, warn

DEFAULT_FONT_FAMILY = "DejaVu Sans"  # bundled with Matplotlib
_EXCLUDED_FONT_PREFIXES = ("Last Resort", "STIX")  # placeholder glyphs and mathematical symbols
_MAX_CHARACTERS_IN_WARNING = 5
_TEXT_WIDTH_FACTOR = 1.06  # hinting widens text
_TEXT_HEIGHT_FACTOR = 1.15  # accents extend above the font size

# Lengths are in typographic points.
_LABEL_MARGIN = 1.5
_SEARCH_DISTANCE_STEP = 5
# The directions from a marker to its label, in order of preference: right and left, above and below, then the rest.
_ANGLES = np.radians(sorted(range(0, 360, 10), key=lambda degrees: (degrees % 90 != 0, degrees % 180 != 0)))
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_UNIT_SQUARE_OFFSETS = _DIRECTIONS / np.abs(_DIRECTIONS).max(axis=1, keepdims=True)  # extended to a square's edge


def _find_supported_characters(font_path: str, characters: set[str]) -> set[str]:
    try:
        font = FT2Font(font_path)
        return {character for character in characters if font.get_char_index(ord(character))}
    except RuntimeError, OSError:  # a bitmap font, or one that was uninstalled after Matplotlib cached its font list
        return set()


def select_font_families(texts: Iterable[str]) -> list[str]:
    """Return the default font family, followed by installed fallbacks for the characters that it lacks.

    Warns if no installed font supports a character of `texts`.
    """
    characters = set("".join(texts))
    families = [DEFAULT_FONT_FAMILY]
    default_font_path = font_manager.findfont(DEFAULT_FONT_FAMILY)
    missing_characters = characters - _find_supported_characters(default_font_path, characters)
    installed_fonts = sorted(font_manager.fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name))
    for font in installed_fonts:
        if not missing_characters:
            break
        if font.style != "normal" or font.name.startswith(_EXCLUDED_FONT_PREFIXES) or font.name in families:
            continue
        if supported_characters := _find_supported_characters(font.fname, missing_characters):
            missing_characters -= supported_characters
            families.append(font.name)
    if missing_characters:
        examples = format_list(sorted(missing_characters), _MAX_CHARACTERS_IN_WARNING)
        warn(f"No installed font has a glyph for {examples}, so the plot shows boxes. Install the Noto fonts.")
    return families


def measure_text(text: str, font: FontProperties) -> tuple[float, float]:
    """Return upper estimates of the rendered width and height of `text`, in points."""
    width, _, _ = text_to_path.get_text_width_height_descent(text, font, ismath=False)
    return _TEXT_WIDTH_FACTOR * width, _TEXT_HEIGHT_FACTOR * font.get_size_in_points()


def position_labels(
    marker_positions: np.ndarray, marker_radii: np.ndarray, label_sizes: np.ndarray, area_size: np.ndarray
) -> np.ndarray | None:
    """Greedily position each label as near to its marker as possible, overlapping no marker and no other label.

    Args:
        marker_positions: The x and y of each marker.
        marker_radii: The radius of each marker.
        label_sizes: The width and height of each marker's label.
        area_size: The width and height of the area that the labels must stay in.

    Returns:
        The center of each label, or None if a label does not fit within a quarter of the area's height of its marker.
    """
    # The occupied boxes: first the markers, then each label that has been positioned.
    box_centers = marker_positions
    box_half_sizes = np.column_stack([marker_radii, marker_radii])
    max_distance = int(area_size[1] / 4)
    for position, radius, label_size in zip(marker_positions, marker_radii, label_sizes, strict=True):
        half_size = label_size / 2 + _LABEL_MARGIN
        adjacent_offsets = _UNIT_SQUARE_OFFSETS * (half_size + radius + 0.01)  # 0.01 absorbs rounding errors
        for distance in range(0, max_distance, _SEARCH_DISTANCE_STEP):
            candidates = position + adjacent_offsets + _DIRECTIONS * distance
            is_separated_on_axis = np.abs(candidates[:, None] - box_centers) >= half_size + box_half_sizes
            is_free = is_separated_on_axis.any(axis=2).all(axis=1)
            is_inside = ((candidates >= half_size) & (candidates <= area_size - half_size)).all(axis=1)
            is_valid = is_free & is_inside
            if is_valid.any():
                box_centers = np.vstack([box_centers, candidates[is_valid.argmax()]])
                box_half_sizes = np.vstack([box_half_sizes, half_size])
                break
        else:
            return None
    return box_centers[len(marker_positions) :]
