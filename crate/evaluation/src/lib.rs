//! Protocol and cohort to Evaluation, with its text, CSV and JSON forms.
