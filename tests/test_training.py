from copy import deepcopy

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from attnbook.layers import BiLSTM, TokenEmbedding
from attnbook.models import BiLSTMAttention
from attnbook.text import Encoder
from attnbook.training import predict_logits, train

TEXTS = [["so"] * (row % 5) + [["bad", "good"][row % 2]] for row in range(24)]
CLASSES = [row % 2 for row in range(24)]
ENCODER = Encoder.fit([*TEXTS, ["unused"]], [*CLASSES, 0])
DATA = ENCODER.encode(TEXTS, CLASSES)
# The better a model learns DATA, the worse it does on this.
OPPOSITE = ENCODER.encode(TEXTS, [1 - k for k in CLASSES])
QUICK = {"batch_size": 8, "learning_rate": 0.05, "verbose": False}


@pytest.fixture
def model():
    torch.manual_seed(0)
    return BiLSTMAttention(TokenEmbedding(len(ENCODER.vocabulary), 4), BiLSTM(4, 3), 2, dropout=0)


def test_it_learns_and_leaves_the_model_ready_for_use(model):
    history = train(model, DATA, epochs=8, **QUICK)
    assert history.best_epoch == len(history.loss) == 8 and not history.validation_loss
    assert history.loss[-1] < 0.6 * history.loss[0]
    assert not model.training and not model.embed.table.sparse
    assert all(parameter.grad is None for parameter in model.parameters())
    assert predict_logits(model, DATA).argmax(dim=1).tolist() == CLASSES


def test_the_loss_is_a_mean_over_texts_whatever_the_batches(model):
    losses = [
        train(model, DATA, epochs=1, batch_size=size, learning_rate=1e-12, verbose=False).loss[0]
        for size in (5, 24)
    ]
    assert losses[0] == pytest.approx(losses[1], abs=1e-5)
    assert losses[0] == pytest.approx(0.69, abs=0.1)


def test_the_best_epoch_is_kept_and_its_scores_are_true(model):
    history = train(model, DATA, OPPOSITE, epochs=8, **QUICK)
    best, logits = history.best_epoch - 1, predict_logits(model, OPPOSITE)
    assert history.validation_accuracy[best] == max(history.validation_accuracy)
    assert history.validation_loss[best] < history.validation_loss[-1]
    accuracy = (logits.argmax(dim=1) == OPPOSITE.classes).double().mean().item()
    loss = functional.cross_entropy(logits, OPPOSITE.classes).item()
    assert (accuracy, loss) == (history.validation_accuracy[best], history.validation_loss[best])


def test_patience(model):
    history = train(model, DATA, OPPOSITE, epochs=50, patience=3, **QUICK)
    assert len(history.loss) == history.best_epoch + 3


def test_validation_does_not_influence_the_steps(model):
    histories = [train(deepcopy(model), DATA, data, epochs=3, **QUICK) for data in (None, OPPOSITE)]
    assert histories[0].loss == histories[1].loss


def test_the_seed_orders_the_batches(model):
    first, again, other = (
        train(deepcopy(model), DATA, epochs=1, seed=s, **QUICK) for s in (1, 1, 2)
    )
    assert first == again != other


def test_every_epoch_trains_with_dropout_on(model):
    modes = set()
    model.eval().register_forward_hook(
        lambda module, *_: modes.add((torch.is_grad_enabled(), module.training))
    )
    train(model, DATA, DATA, epochs=2, **QUICK)
    assert modes == {(True, True), (False, False)}


@pytest.mark.parametrize("frozen", [False, True])
def test_only_used_rows_of_an_unfrozen_table_move(model, frozen):
    table = model.embed.table.weight.requires_grad_(not frozen)
    before = table.detach().clone()
    train(model, DATA, epochs=2, **QUICK)
    moved = [
        t for t, row in zip(ENCODER.vocabulary.tokens, table - before, strict=True) if row.any()
    ]
    assert moved == ([] if frozen else ["so", "bad", "good"])


def test_an_interrupt_ends_training_with_the_finished_epochs(model):
    steps = []

    def interrupt(*_):
        steps.append(None)
        if len(steps) == 9:  # the last batch of the third epoch
            raise KeyboardInterrupt

    model.register_forward_hook(interrupt)
    twin = deepcopy(model)
    history = train(model, DATA, epochs=3, **QUICK)
    assert history.interrupted and history.best_epoch == len(history.loss) == 2
    assert not model.training and not model.embed.table.sparse
    assert not torch.equal(model.classify.weight, twin.classify.weight)


def test_a_loss_that_is_not_finite_is_an_error(model):
    model.classify.bias.data[0] = torch.nan
    with pytest.raises(FloatingPointError, match="learning_rate"):
        train(model, DATA, epochs=2, **QUICK)


def test_logits_come_in_the_order_of_the_texts(model):
    texts = [["good"] * (row * 7 % 11) for row in range(600)]  # several batches, sorted by length
    data = ENCODER.encode(texts)
    logits = predict_logits(model.train(), data)
    assert not model.training and not logits.requires_grad
    assert_close(logits, model(data.batch()).logits)
