"""The former place of the form wizard."""

from ..form_wizard import forms_of

__all__ = ["forms_of"]
