"""A panel of models weighs a change against git history and commits the decision record."""
