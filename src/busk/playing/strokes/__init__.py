"""The gesture of one who strikes: the paths of sticks and feet, and the posture behind them."""
