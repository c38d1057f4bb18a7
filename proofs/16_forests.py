"""Forests

These claims run real scikit-learn on one noisy task. A point has ten independent standard normal
features. Its label says whether the first five sum above zero, and is flipped with chance 0.1, so
no classifier is right more than 90% of the time. Trees are unpruned. Unless a claim says otherwise,
an ensemble has 60 of them and a training set has 300 points.

What is said here of accuracy holds on this task, and is not a theorem. Unless a claim says that it
ranges over training sets, it is about the models that were fitted in this run. They are tested on
fresh points, which are independent given the models, so the chance of a wrong pass is proved. The
chance of a miss, through an unlucky training set, is measured and not proved: 30 or more seeds for
each claim gave no miss.
"""

import warnings

import numpy as np

import montmort as mm

FEATURES = 10
TREES = 60
TRAINING = 300


def task(rng, points, deciding=5, flipped=0.1):
    features = rng.standard_normal((points, FEATURES), dtype=np.float32)
    return features, (features[:, :deciding].sum(axis=1) > 0) ^ (rng.random(points) < flipped)


def fitted(model, data, rng):
    return model.set_params(random_state=int(rng.integers(2**32))).fit(*data)


def is_right(model, data):
    features, labels = data
    return (model.predict(features) == labels).astype(int)


def tree():
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier()


def forest(trees=TREES, **options):
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(trees, **options)


def shares(rng, points, models):
    """How many fresh points each model gets, if each point goes to one chosen at random.

    Given the models, the points' scores are then independent and identically distributed, up to an
    order that the tests ignore. Their expected value is the average over the models.
    """
    return rng.multinomial(points, [1 / models] * models)


def beat_one_tree(ensembles, rng, training_sets, points):
    """Evidence that each ensemble is right more often than a tree, paired on fresh points."""
    models = {"one tree": tree(), **ensembles}
    scores = []
    for share in shares(rng, points, training_sets):
        training, fresh = task(rng, TRAINING), task(rng, share)
        scores.append([is_right(fitted(model, training, rng), fresh) for model in models.values()])
    right = dict(zip(models, np.hstack(scores), strict=True))
    for name in ensembles:
        gains = right[name] - right["one tree"]
        what = f"the gain in accuracy of {name} over one tree"
        yield mm.testing.mean_between(gains, low=0, bounds=(-1, 1), what=what)
    yield accuracies(right, points, training_sets)


@mm.claim(
    "scikit-learn's forest grows each tree on a bootstrap sample, whose left-out rows follow the "
    "out-of-bag law",
    sources=["nomads.forest-combines-both"],
    requires="forests",
)
def forest_bootstraps_rows(rng):
    """The counts come from the fitted trees themselves: a root holds the distinct rows drawn."""
    rows = 100
    trees = fitted(forest(1000), task(rng, rows), rng).estimators_
    left_out = [rows - each.tree_.n_node_samples[0] for each in trees]
    yield mm.testing.follows(left_out, mm.OutOfBag(rows=rows), what="rows left out of a tree")


@mm.claim(
    "scikit-learn's forest hides features from its trees: of 10, each split sees a random 3",
    sources=["nomads.forest-combines-both"],
    requires="forests",
)
def forest_hides_features(rng):
    """Let one feature decide the label. A root splits on it exactly when it is on offer, which
    should be 3 times in 10; there are trees enough to tell that from 2 or 4. The features are drawn
    again at each split, not once a tree as in the random subspace method, so on the usual task a
    tree uses far more than three.
    """
    trees = fitted(forest(2400), task(rng, 100, deciding=1, flipped=0), rng).estimators_
    on_offer = [int(each.tree_.feature[0] == 0) for each in trees]
    yield mm.testing.has_mean(
        on_offer, "3/10", bounds=(0, 1), what="a root's use of the deciding feature"
    )
    trees = fitted(forest(), task(rng, TRAINING), rng).estimators_
    used = [np.count_nonzero(each.feature_importances_) for each in trees]
    yield mm.testing.mean_between(
        used, low=3, bounds=(0, FEATURES), what="the number of features in a tree"
    )


@mm.claim(
    "A forest of unpruned trees predicts their commonest class, or for regression their mean",
    sources=["oob.forest-aggregation"],
    requires="forests",
)
def forest_aggregates(rng):
    """scikit-learn averages its trees' class probabilities. That is a vote when every leaf is pure,
    as here; with pruned trees the two can differ. An odd number of trees rules out ties.
    """
    from sklearn.ensemble import RandomForestRegressor

    training, (fresh, _) = task(rng, TRAINING), task(rng, 5000)
    classifier = fitted(forest(TREES + 1), training, rng)
    regressor = fitted(RandomForestRegressor(TREES), (training[0], training[0].sum(axis=1)), rng)
    vote, mean = (
        np.mean([each.predict(fresh) for each in model.estimators_], axis=0)
        for model in (classifier, regressor)
    )
    for differs, rule in [
        (classifier.predict(fresh) != (vote > 0.5), "the trees' vote"),
        (abs(regressor.predict(fresh) - mean) > 1e-12, "the trees' mean by over 1e-12"),
    ]:
        what = f"at none of {len(fresh):,} fresh points does the forest differ from {rule}"
        yield mm.compare(np.count_nonzero(differs), "==", 0, what=what, kind="enumeration")


@mm.claim(
    "On 6,000 rows of a noisy task, scikit-learn's out-of-bag error for a forest is within 0.06 of "
    "its error on fresh points",
    sources=["oob.oob-error-estimate"],
    requires="forests",
)
def out_of_bag_error(rng):
    """The estimate is one less the forest's own oob_score_. The out-of-bag rows are not
    independent, so it is taken as one fixed number, and only the fresh points are samples.
    """
    model = fitted(forest(oob_score=True), task(rng, 6000), rng)
    yield mm.testing.mean_between(
        is_right(model, task(rng, 50_000)) - model.oob_score_,
        low="-0.06",
        high="0.06",
        bounds=(-1, 1),
        what="the out-of-bag error less the error on fresh points",
    )


@mm.claim(
    "On a noisy task, scikit-learn's out-of-bag error for a small forest is pessimistic: for most "
    "training sets it exceeds the error on fresh points",
    sources=["oob.oob-error-estimate"],
    requires="forests",
)
def out_of_bag_error_is_pessimistic(rng):
    """Sixty forests of 15 trees are each fitted to 2,000 rows and tested on 4,000 more, so each is
    an independent sample. A row is judged only by the trees that left it out, about 15/e of them,
    and so the estimate is roughly that of a smaller forest. More trees narrow the gap.
    """
    trees, estimates, errors, errors_by_size = 15, [], [], []
    for _ in range(60):
        with warnings.catch_warnings(action="ignore"):  # One row in 1000 is in every bag.
            model = fitted(forest(trees, oob_score=True), task(rng, 2000), rng)
        fresh = task(rng, 4000)
        estimates.append(1 - model.oob_score_)
        errors.append(1 - is_right(model, fresh).mean())
        errors_by_size.append(errors_of_smaller_forests(model, fresh))
    yield mm.testing.mean_between(
        np.greater(estimates, errors),
        low="1/2",
        bounds=(0, 1),
        what="an estimate that is too high (1) or not (0)",
    )
    yield like_a_smaller_forest(trees, estimates, errors_by_size)


@mm.claim(
    "On 6,000 points of a noisy task, scoring trees on what their bootstrap samples missed "
    "estimates their accuracy on fresh points to within 0.04",
    sources=["one-in-e.bootstrap-holdout-accuracy"],
    requires="forests",
)
def bootstrap_holdout(rng):
    """Twenty trees are each fitted to a bootstrap sample of 6,000 points, and scored on the rest.
    A fresh point goes to one of them at random. The estimate is for data from the same source, and
    for a model that has seen about 63% of the points.
    """
    rows = 6000
    features, labels = task(rng, rows)
    held_out, fresh = [], []
    for share in shares(rng, points=100_000, models=20):
        drawn = rng.integers(rows, size=rows)
        missed = np.setdiff1d(np.arange(rows), drawn)
        model = fitted(tree(), (features[drawn], labels[drawn]), rng)
        held_out.append(model.score(features[missed], labels[missed]))
        fresh.append(is_right(model, task(rng, share)))
    yield mm.testing.mean_between(
        np.mean(held_out) - np.concatenate(fresh),
        low="-0.04",
        high="0.04",
        bounds=(-1, 1),
        what="the held-out accuracy less the accuracy on fresh points",
    )


@mm.claim(
    "A tree can fit its training set perfectly, even if the labels are coin tosses",
    sources=["nomads.perfect-fit-is-easy"],
    requires="forests",
)
def perfect_fit(rng):
    """Only equal points with different labels could stop it. The fit says nothing of new points."""
    for flipped, labels in [(0.1, "the task's labels"), (0.5, "labels that are coin tosses")]:
        training = task(rng, TRAINING, flipped=flipped)
        model = fitted(tree(), training, rng)
        what = f"the tree is right on all {TRAINING} training points, with {labels}"
        right = is_right(model, training).sum()
        yield mm.compare(right, "==", TRAINING, what=what, kind="enumeration")
    yield mm.testing.has_mean(
        is_right(model, task(rng, 20_000, flipped=0.5)),
        "1/2",
        bounds=(0, 1),
        what="the second tree's accuracy on fresh points",
    )


@mm.claim(
    "An unpruned tree is always poor, whatever the task",
    sources=["nomads.trees-always-overfit"],
    expect="refuted",
    requires="forests",
)
def trees_are_always_poor(rng):
    """Let one feature decide the label, with no flips. One split then does the whole job.
    To be generous to the statement, any accuracy below 95% counts as poor.
    """
    model = fitted(tree(), task(rng, 1000, deciding=1, flipped=0), rng)
    right = is_right(model, task(rng, 20_000, deciding=1, flipped=0))
    yield mm.testing.mean_between(right, high="0.95", bounds=(0, 1), what="the tree's accuracy")


@mm.claim(
    "On 300 points with noisy labels and a slanted boundary, an unpruned tree is poor: right under "
    "80% of the time, where 90% is possible",
    sources=["nomads.trees-always-overfit"],
    qualifies=trees_are_always_poor,
    requires="forests",
)
def trees_are_poor_on_noisy_data(rng):
    right = is_right(fitted(tree(), task(rng, TRAINING), rng), task(rng, 50_000))
    yield mm.testing.mean_between(right, high="0.8", bounds=(0, 1), what="the tree's accuracy")


@mm.claim(
    "On a noisy task, trees spoiled by fewer rows, fewer features or random splits vote better "
    "than one unspoiled tree",
    sources=["nomads.spoiling-helps"],
    requires="forests",
)
def spoiling_helps(rng):
    """Bagging gives each tree a bootstrap sample of the 300 rows, and the random subspace method
    five of the ten features. Spoiling makes the trees' errors less alike, though not independent.
    """
    from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier

    ensembles = {
        "bagging": BaggingClassifier(tree(), TREES),
        "the subspace method": BaggingClassifier(tree(), TREES, bootstrap=False, max_features=5),
        "random splitting": ExtraTreesClassifier(TREES),
    }
    yield from beat_one_tree(ensembles, rng, training_sets=10, points=80_000)


@mm.claim(
    "On a noisy task, a forest of unpruned trees is right more often than a single one",
    sources=["nomads.forest-beats-trees"],
    requires="forests",
)
def forest_beats_a_tree(rng):
    yield from beat_one_tree({"a forest": forest()}, rng, training_sets=4, points=40_000)


# Figures and tables


def accuracies(right, points, training_sets):
    return mm.Table(
        caption=f"Accuracy on {points:,} fresh points, over {training_sets} training sets",
        columns=["Model", "Accuracy"],
        rows=[[name, f"{each.mean():.3f}"] for name, each in right.items()],
        simulated=True,
    )


def like_a_smaller_forest(trees, estimates, errors_by_size):
    estimate, errors = np.mean(estimates), np.mean(errors_by_size, axis=0)
    sizes = np.arange(1, trees + 1)
    judges = round(trees * mm.never_drawn(items=2000))
    return mm.Figure(
        title="The out-of-bag error is near that of a smaller forest",
        x_label="trees that vote",
        y_label="share of points misclassified",
        series=[
            mm.Series(label="error on fresh points", x=sizes.tolist(), y=errors.tolist()),
            mm.Series(
                label=f"out-of-bag error of all {trees}",
                x=[1, trees],
                y=[estimate] * 2,
                style="dashed",
            ),
            mm.Series(label=f"{judges} trees", x=[judges], y=[errors[judges - 1]], style="points"),
        ],
        simulated=True,
    )


def errors_of_smaller_forests(model, data):
    features, labels = data
    votes = np.cumsum([each.predict(features) for each in model.estimators_], axis=0)
    sizes = np.arange(1, len(votes) + 1)
    return ((votes > sizes[:, None] / 2) != labels).mean(axis=1)
