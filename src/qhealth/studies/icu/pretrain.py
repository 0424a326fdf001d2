"""Stage: pre-train HQML's encoder."""

from qhealth.features.preprocess import Preprocessor
from qhealth.models.encoder import pretrain_encoder
from qhealth.models.settings import EncoderSettings
from qhealth.studies.icu.files import COHORT_FACTS, ENCODER, PREPROCESSOR, CohortFacts, read_part
from qhealth.studies.metrics import write_metrics
from qhealth.studies.stage import Seed, param, run
from qhealth.writing import new_folder


def main() -> None:
    preprocessor = Preprocessor.load(PREPROCESSOR)
    tables = (read_part(part, preprocessor.inputs) for part in ("train", "validation"))
    train, validation = map(preprocessor.transform, tables)
    encoder, r2 = pretrain_encoder(train, validation, param("icu.encoder", EncoderSettings), param("seed", Seed))
    with new_folder(ENCODER) as draft:
        encoder.save(draft)
    source = CohortFacts.read(COHORT_FACTS).source
    write_metrics("icu_encoder", {"source": source, "features": train.shape[1], "reconstruction_r2": r2})


if __name__ == "__main__":
    run(main)
