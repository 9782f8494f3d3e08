"""Writes the encoder's fixed test vectors: python -m tests.encoding.encoder.make_vectors"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from encoding.encoder import rehearsal, vectors
from encoding.encoder.extract import load_extract
from encoding.encoder.fields import Field
from encoding.encoder.keyfile import KeyFile
from encoding.encoder.results import write_results
from encoding.encoder.salted.schema import design_schema
from encoding.encoder.upload_file import open_upload

PASSPHRASE = "pässphrase for the vectors"
# Invented people, with every field, gaps, twins, a former name and several scripts.
DATA_FILE = """\
record_id,given_name,middle_name,surname,maiden_name,sex,birth_date,street,town,postcode,phone,email,birth_place,health_number,occupation
V1,Renée,Ase,Søndergaard,Quillon,F,1984-06-19,12 Larch Rd,Eastwick,4102,0491 570 156,rs@example.org,Ribe,73019462,Potter
V2,Bill,,O'Harrow-Vane,,M,1951-12-30,7 Mill Street,Upperby,2210,,,Cork,51870233,
V3,Ilsa,M,Brandreth,,F,2009-03-14,80 Heron Way,Saltmarsh,3055,0491 570 157,,Saltmarsh,90412775,
V4,Ines,M,Brandreth,,F,2009-03-14,80 Heron Way,Saltmarsh,3055,0491 570 157,,Saltmarsh,90412783,
V5,Дарья,,Ветрова,,F,1976-01-22,3 Quay Lane,Eastwick,4102,,dv@example.org,Тверь,,Pilot
V6,美玲,,陈,,F,1990-08-27,,,6011,,,,28841906,
V7,Unknown,,Unknown,,M,,,,,,,,,""".splitlines()


def main():
    schema = design_schema(Field, 10_000)
    custodian = rehearsal.agree(["first", "second"], schema, seed=1)[0]
    with TemporaryDirectory() as folder:
        data, upload, results = (Path(folder, name) for name in ("data.csv", "upload", "results"))
        data.write_text("\n".join(DATA_FILE), "utf-8")
        with upload.open("wb") as file:
            receipt = custodian.encode(load_extract(data, schema.fields).records, file)
        names = open_upload(upload).pseudonyms
        write_results(results, receipt.header, names, np.arange(names.nbytes, dtype=np.uint8).view(names.dtype))
        inputs = {
            "passphrase": PASSPHRASE,
            "key_file": KeyFile.lock(custodian.keys, PASSPHRASE, iterations=1_000).to_dict(),
            "pack": custodian.received.to_dict(),
            "data_file": DATA_FILE,
            "results_file": results.read_bytes().hex(),
        }
    text = json.dumps({"inputs": inputs, "outputs": vectors.outputs(inputs)}, indent=1, ensure_ascii=False)
    Path(vectors.__file__).with_suffix(".json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
