"""Print the README's table of results from data/results.csv."""

from attnbook.results import score

CORPORA = ["MR", "Subj", "TREC", "CR", "MPQA", "SemEval", "THUCNews"]
METHODS = {
    "TF-IDF + SVM": "tfidf-svm",
    "NBSVM": "nbsvm",
    "BiLSTM-Attention": "attention",
    "AGA-LSTM": "aga-lstm",
    "TCoL-BiLSTM, pretrained vectors": "best",
}


def headline_table() -> str:
    rows = [["model", *CORPORA], ["---"] * (len(CORPORA) + 1)]
    for name, method in METHODS.items():
        intervals = [score(method, corpus.lower()) for corpus in CORPORA]
        rows.append([name, *(str(i) if method == "best" else f"{i.mean:.1f}" for i in intervals)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    print(headline_table())
