"""Names, each in Bengali script and then in its usual Latin spellings. Commonest first, roughly.

The spellings are listed and not derived, so they test the encoder's romanisation from outside.
"""

from itertools import product

from ..dice import Weighted, by_rank

Word = tuple[str, ...]


def listed(text: str) -> list[Word]:
    return [tuple(word.split("/")) for word in text.split()]


def compounds(starts: list[Word], ends: list[Word]) -> list[Word]:
    return [(a[0] + b[0], *(x + y for x, y in product(a[1:], b[1:]))) for a, b in product(starts, ends)]


MEN = listed("""
    রফিক/Rafiq/Rafique/Rofik জাকির/Zakir/Jakir করিম/Karim/Korim রহিম/Rahim/Rohim কামাল/Kamal জামাল/Jamal/Zamal
    নজরুল/Nazrul/Nojrul আনোয়ার/Anwar/Anowar মিজানুর/Mizanur/Mijanur সাইফুল/Saiful/Syful শফিক/Shafiq/Sofik
    হাবিব/Habib মনির/Monir/Manir ফারুক/Faruk/Farooq/Faruque জাহাঙ্গীর/Jahangir/Zahangir আলমগীর/Alamgir/Alomgir
    সোহেল/Sohel/Shohel রুবেল/Rubel মামুন/Mamun/Mamoon মাসুদ/Masud/Masood সেলিম/Selim/Salim দেলোয়ার/Delwar/Delowar
    হারুন/Harun/Haroon ইব্রাহিম/Ibrahim/Ebrahim ইউসুফ/Yusuf/Yousuf/Eusuf মোস্তফা/Mostafa/Mustafa আশরাফ/Ashraf/Asraf
    জসিম/Jasim/Jashim/Josim নাসির/Nasir/Nashir বাবুল/Babul লিটন/Liton/Litton শাহীন/Shahin/Shaheen
    আরিফ/Arif ইমরান/Imran/Emran তানভীর/Tanvir/Tanveer মাহবুব/Mahbub/Mahabub/Mahboob খোরশেদ/Khorshed/Khurshid
    সিরাজ/Siraj/Seraj আজিজ/Aziz/Ajij কাদের/Kader/Quader/Qadir মালেক/Malek/Malik ছালাম/Salam/Chalam
    জয়নাল/Joynal/Zainal/Jainal ওয়াহিদ/Wahid/Ohid ইকবাল/Iqbal/Ekbal তারেক/Tarek/Tariq মেহেদী/Mehedi/Mehdi
    সাজ্জাদ/Sajjad/Sazzad বেলাল/Belal/Bilal ইদ্রিস/Idris/Edris/Idrish গিয়াস/Gias/Giash লুৎফর/Lutfor/Lutfar
    শওকত/Shawkat/Showkot ফয়সাল/Faisal/Foysal রিয়াজ/Riaz/Riyaj সিদ্দিক/Siddique/Siddik মোশাররফ/Mosharraf/Mosharof
""")
WOMEN = listed("""
    ফাতেমা/Fatema/Fatima রহিমা/Rahima/Rohima আয়েশা/Ayesha/Aysha/Aisha সালমা/Salma নাসরিন/Nasrin/Nasreen
    রোকেয়া/Rokeya/Rokea খাদিজা/Khadija/Khadiza মরিয়ম/Moriom/Mariam/Maryam শারমিন/Sharmin/Sarmin
    নাজমা/Nazma/Najma হাসিনা/Hasina/Hashina আমেনা/Amena/Amina সুফিয়া/Sufia/Sufiya জাহানারা/Jahanara/Zahanara
    মনোয়ারা/Monowara/Manwara আনোয়ারা/Anowara/Anwara শিরিন/Shirin/Shireen পারুল/Parul রাবেয়া/Rabeya/Rabia
    নাছিমা/Nasima/Nachima তাসলিমা/Taslima/Toslima ফারজানা/Farzana/Farjana রুমা/Ruma শিল্পী/Shilpi/Silpi
    মমতাজ/Momtaz/Mamtaj বিলকিস/Bilkis/Bilqis কুলসুম/Kulsum/Kulsoom হালিমা/Halima জেসমিন/Jesmin/Jasmine
    সাবিনা/Sabina রোজিনা/Rozina/Rojina সুমাইয়া/Sumaiya/Sumaia তানিয়া/Tania/Taniya লাইলী/Laily/Laili
    মাহমুদা/Mahmuda রাশেদা/Rasheda/Rashida শাহনাজ/Shahnaz/Shahanaj মুক্তা/Mukta নূরজাহান/Nurjahan/Noorjahan
    সাজেদা/Sajeda/Sazeda ফরিদা/Farida/Forida আকলিমা/Aklima ঝর্ণা/Jharna/Jhorna/Zarna স্বপ্না/Swapna/Sopna
    জোবেদা/Jobeda/Zobeda মাকসুদা/Maksuda/Maqsuda লাভলী/Lovely/Lavli বিউটি/Beauty/Beuty রেহানা/Rehana
""")
HINDU_MEN = listed("""
    রতন/Ratan/Roton সুমন/Suman/Sumon গোপাল/Gopal প্রদীপ/Pradip/Prodip/Pradeep সঞ্জয়/Sanjay/Sonjoy বিপ্লব/Biplob/Biplab
    উত্তম/Uttam/Uttom নারায়ণ/Narayan কৃষ্ণ/Krishna/Krisno অমিত/Amit/Omit রঞ্জিত/Ranjit/Ronjit শ্যামল/Shyamal/Shamol
""")
HINDU_WOMEN = listed("""
    গীতা/Gita/Geeta লক্ষ্মী/Lakshmi/Laxmi/Lokkhi অঞ্জলি/Anjali/Onjoli পূর্ণিমা/Purnima সন্ধ্যা/Sandhya/Sondha
    মালতী/Malati/Maloti কল্পনা/Kalpana/Kolpona অর্চনা/Archana/Orchona শিখা/Shikha/Sikha বাসন্তী/Basanti/Bashonti
""")
MENS_LAST = listed("""
    ইসলাম/Islam হোসেন/Hossain/Hossen/Hussain রহমান/Rahman/Rohman মিয়া/Mia/Miah আলী/Ali উদ্দিন/Uddin
    আহমেদ/Ahmed/Ahmad/Ahammed হক/Haque/Hoque/Huq খান/Khan আলম/Alam/Alom হাসান/Hasan/Hassan শেখ/Sheikh/Shekh
    সরকার/Sarkar/Sarker চৌধুরী/Chowdhury/Choudhuri মোল্লা/Molla/Mollah হাওলাদার/Howlader/Hawladar মন্ডল/Mondal/Mandal
    তালুকদার/Talukder/Talukdar ভূঁইয়া/Bhuiyan/Bhuyan/Vuiya শিকদার/Sikder/Shikdar সরদার/Sardar/Sorder
    মজুমদার/Majumder/Mazumdar প্রামাণিক/Pramanik বেপারী/Bepari গাজী/Gazi/Gaji পাটোয়ারী/Patwary/Patowari
""")
WOMENS_LAST = listed("""
    বেগম/Begum/Begom আক্তার/Akter/Akhter/Aktar খাতুন/Khatun/Khatoon সুলতানা/Sultana পারভীন/Parvin/Parveen
    ইসলাম/Islam খানম/Khanam/Khanom ইয়াসমিন/Yasmin/Yeasmin/Easmin নাহার/Nahar জাহান/Jahan বিবি/Bibi বানু/Banu
""")
HINDU_LAST = listed("""
    দাস/Das/Dash রায়/Roy/Ray বিশ্বাস/Biswas/Bishwas সাহা/Saha/Shaha সরকার/Sarkar/Sarker পাল/Paul/Pal ঘোষ/Ghosh
    চক্রবর্তী/Chakraborty/Chakravarty দত্ত/Dutta/Datta শীল/Shil/Sheel বর্মন/Barman/Bormon বড়ুয়া/Barua
""")
HINDU_MIDDLE = {"M": listed("কুমার/Kumar চন্দ্র/Chandra/Chondro"), "F": listed("রানী/Rani বালা/Bala")}
TITLES = {"M": listed("মোঃ/Md./Md/MD. মোহাম্মদ/Mohammad/Mohammed/Muhammad"), "F": listed("মোছাঃ/Mst./Most./Mosammat")}

# The long tail of names is invented, a syllable at a time.
_OPENINGS = listed("""
    সা/Sa/Sha মা/Ma না/Na রা/Ra জা/Ja/Za তা/Ta ফা/Fa কা/Ka/Qa বা/Ba হা/Ha লা/La দি/Di মু/Mu/Mo রু/Ru/Roo নি/Ni
    গু/Gu/Go জু/Ju/Zu তৌ/Tou/Taw খা/Kha পি/Pi
""")
_MIDDLES = listed("বি/bi মি/mi/me দি/di ফি/fi জি/ji/zi লি/li কি/ki/qi রি/ri হি/hi সি/si/shi")
_STEMS = compounds(_OPENINGS, _MIDDLES)
_RARE = {
    "M": compounds(_STEMS, listed("র/r দ/d ল/l ন/n ব/b রুল/rul দুর/dur")),
    "F": compounds(_STEMS, listed("রা/ra দা/da লা/la না/na বা/ba মা/ma ফা/fa")),
}
RARE_SHARE = 0.4


def ranked(words: list[Word], flatness: float) -> Weighted[Word]:
    return Weighted(by_rank(words, flatness))


GIVEN = {"M": ranked(MEN, 15), "F": ranked(WOMEN, 15)}
HINDU_GIVEN = {"M": ranked(HINDU_MEN, 15), "F": ranked(HINDU_WOMEN, 15)}
RARE = {sex: ranked(words, 500) for sex, words in _RARE.items()}
LAST = {"M": ranked(MENS_LAST, 3), "F": ranked(WOMENS_LAST, 1)}
