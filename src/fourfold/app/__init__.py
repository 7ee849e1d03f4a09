"""The app in the browser: a screen to a module, each of which only calls the library.

``server`` runs it, ``guards`` decides who may see it, and ``site`` gathers the screens.
"""
