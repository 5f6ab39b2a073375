def WeightColumn(item, frame):
    yield item.scope, frame


def BeforeAndAfter(item, frame):
    change = (frame[item.after.name] - frame[item.before.name]).dropna()
    yield item.higher, change > 0
    yield item.lower, change < 0
