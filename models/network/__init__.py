"""The one neural network. Read `passes` beside the equations, then `training`; `estimator` is for scikit-learn."""
