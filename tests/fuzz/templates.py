from store.samples import template, view


def seeds():
    return [template(0), template(1), view(0), view(1)]
