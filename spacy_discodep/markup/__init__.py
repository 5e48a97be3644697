"""Text in, blocks out: one module for each kind of markup."""

MARKUPS = ("text", "markdown", "email", "transcript", "layout")


def check_markup(markup: str) -> None:
    """Raise a ValueError, which lists the choices, unless this is one of MARKUPS."""
    if markup not in MARKUPS:
        raise ValueError(
            f"There is no markup {markup!r}. Choose from: {', '.join(MARKUPS)}."
        )
