"""The widgets that users call: each is the notebook host with one of the views."""
