"""From a table and a study to people × predictors."""
