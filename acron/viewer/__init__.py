"""The viewer: window, camera, input, HUD and scenery, built on `acron.attach` as a game is."""
