# Each case brings its own variables.
