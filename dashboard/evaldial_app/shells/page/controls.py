"""The widget for an option. Its field gives the label, the help, the kind of widget and the bounds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from evaldial_app.core.blocks import Control
from evaldial_app.core.checked import plain_type
from evaldial_app.core.options import Options, fixed_choices
from evaldial_app.shells.page import state


def show_control(options_type: type[Options], control: Control) -> None:
    name, field, term = control.option, options_type.model_fields[control.option], options_type.term(control.option)
    if control.pins:
        state.pin(options_type, name, control.usual)
    value = getattr(state.current(options_type), name)
    shown = control.usual if value is None else value

    def change(new: Any) -> None:
        state.apply(options_type, lambda now: control.changes(new, now) if control.changes else {name: new})

    settings: dict[str, Any] = {
        "label": term.label,
        "help": term.help,
        "width": control.width or "stretch",
    }
    if fixed := fixed_choices(field.annotation):
        titles = {choice: str(choice).capitalize() for choice in fixed}
        control = control if control.choices else replace(control, choices=titles, as_buttons=shown is not None)
    if control.choices is not None and get_origin(field.annotation) is tuple:
        picked = state.controlled(name, list(dict.fromkeys(shown)), lambda new: change(tuple(new)))
        st.multiselect(options=list(control.choices), placeholder=control.placeholder, **settings, **picked)
    elif control.choices is not None:
        shown = shown if shown in control.choices or control.usual is None else control.usual
        _show_choice(control, control.choices, shown, settings | state.controlled(name, shown, change))
    elif control.as_percent:
        is_optional = field.default is None and control.usual is None

        def change_percent(new: float | None) -> None:
            if new is not None or is_optional:  # An emptied field that needs a value gets its last one back.
                change(None if new is None else round(new / 100, 12))

        field_state = state.controlled(name, shown and round(shown * 100, 10), change_percent)
        settings |= {
            "label": f"{settings['label']}, %",
            "min_value": 0.0,
            "max_value": 100.0,
            "step": 1.0,
            "format": "%g",
        }
        st.number_input(placeholder=control.placeholder, value=None, **settings, **field_state)
    elif (plain := plain_type(field.annotation)) is bool:
        st.toggle(**settings, **state.controlled(name, shown, change))
    elif plain in (int, float):
        settings |= _bounds(field, plain) | {
            "step": plain(control.step or 1),
            "format": "%g" if plain is float else None,
        }
        st.number_input(
            placeholder=control.placeholder, **settings, **_clearable(field), **state.controlled(name, shown, change)
        )
    else:
        st.text_input(**settings, **state.controlled(name, shown or "", lambda text: change(text or None)))


def _show_choice(control: Control, choices: Mapping[Any, str], shown: Any, settings: dict[str, Any]) -> None:
    if list(choices) == [shown] and control.usual is not None:  # There is nothing to choose.
        return
    settings |= {"options": list(choices), "format_func": lambda choice: choices.get(choice, choice)}
    if control.as_buttons:
        st.segmented_control(required=True, **settings)
    else:
        is_clearable = control.placeholder is not None or shown is None
        settings |= {"placeholder": control.placeholder, "accept_new_options": control.takes_text}
        st.selectbox(index=None if is_clearable else 0, **settings)


def _clearable(field: FieldInfo) -> dict[str, Any]:
    return {"value": None} if field.default is None else {}


def _bounds(field: FieldInfo, number: type) -> dict[str, Any]:
    """Those that a value may equal. The options check the others."""
    sides = {"ge": "min_value", "le": "max_value"}
    return {
        side: number(getattr(rule, name))
        for rule in field.metadata
        for name, side in sides.items()
        if hasattr(rule, name)
    }
