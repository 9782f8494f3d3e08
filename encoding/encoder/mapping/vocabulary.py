"""What headers are called. Case, accents and the breaks between words do not count."""

from .model import Target

HEADERS = {
    Target.GIVEN_NAME: """
        given given_name given_names first first_name first_names forename forenames fname fn gname first_nm name_first
        name_given christian_name personal_name vorname vornamen rufname prénom prénoms nombres primer_nombre
        nombre_de_pila primeiro_nome nome_próprio prenome voornaam voornamen roepnaam förnamn fornavn etunimi imię jméno
        frst_nm first_given_name prénom_usuel tilltalsnamn etunimet fornavne
        keresztnév prenume adı nama_depan имя ім'я όνομα الاسم_الأول שם_פרטי 名 名字
    """,
    Target.MIDDLE_NAME: """
        middle middle_name middle_names middle_initial middle_init mname mi midl_name mid_name name_middle
        second_given_name second_forename other_given_names zweiter_vorname deuxième_prénom segundo_nombre nome_do_meio
        other_given_name other_forenames weitere_vornamen mellemnavn
        mellannamn mellomnavn drugie_imię patronymic отчество по_батькові
    """,
    Target.SURNAME: """
        surname surnames last last_name family family_name lname ln sname last_nm name_last name_family second_surname
        nachname familienname zuname nom_de_famille nom_famille nom_d'usage apellido apellidos primer_apellido
        segundo_apellido apellido_paterno apellido_materno sobrenome apelido último_nome cognome achternaam
        lst_nm nom_usuel ape paterno materno geslachtsnaam tussenvoegsels voorvoegsels
        tussenvoegsel voorvoegsel efternamn etternavn efternavn sukunimi nazwisko příjmení vezetéknév nume soyad
        soyadı nama_belakang họ фамилия прізвище επώνυμο اسم_العائلة שם_משפחה 姓 姓氏
    """,
    Target.FULL_NAME: """
        full_name whole_name complete_name first_and_surname name_and_surname vollständiger_name nom_complet prénom_nom
        nombre_completo nombre_y_apellidos nome_completo nome_e_cognome nominativo volledige_naam imię_i_nazwisko
        nombre_y_apellido nombres_y_apellidos nombre_apellidos vor_und_nachname vorname_nachname vorname_name
        ad_soyad adı_soyadı nama_lengkap ονοματεπώνυμο الاسم_الكامل
    """,
    Target.SURNAME_FIRST: """
        last_first last_name_first_name surname_forename surname_first_name name_vorname nom_prénom nom_et_prénom
        apellidos_y_nombres apellido_y_nombre apellidos_nombre nachname_vorname
        apellidos_y_nombre cognome_e_nome cognome_nome nazwisko_i_imię họ_tên họ_và_tên фио піб 姓名 氏名 성명
    """,
    Target.SEX: """
        sex gender sex_at_birth birth_sex m_f geschlecht sexe genre sexo género sesso genere geslacht kön kjønn køn
        gndr stated_gender geschl
        sukupuoli płeć pohlaví cinsiyet jenis_kelamin giới_tính пол стать φύλο الجنس מין लिंग লিঙ্গ 性别 性別 성별
    """,
    Target.BIRTH_DATE: """
        dob birth birth_date date_of_birth date_birth birth_dt dt_birth bdate born born_on date_born birthday bday
        geburtsdatum geb_datum geb_dat geburtstag geboren date_de_naissance date_naissance date_naiss naissance ddn
        né_le fecha_de_nacimiento fecha_nacimiento fecha_nac f_nacimiento nacimiento data_de_nascimento
        data_nascimento dt_nasc data_nasc nascimento data_di_nascita data_nascita geboortedatum födelsedatum
        brth_dt birth_datetime fec_nac fecha_nacim fnac née_le date_nais född födelsedag født geb_am geboren_am
        fødselsdato syntymäaika data_urodzenia datum_narození születési_dátum data_nașterii doğum_tarihi tanggal_lahir
        tgl_lahir ngày_sinh дата_рождения дата_народження ημερομηνία_γέννησης تاريخ_الميلاد תאריך_לידה जन्म_तिथि
        জন্ম_তারিখ 出生日期 生日 生年月日 생년월일
    """,
    Target.BIRTH_YEAR: """
        yob birth_year year_of_birth year_birth year_born birth_yr birth_yyyy byear birth_date_year date_of_birth_year
        dob_year dob_yr dob_y dob_yyyy geburtsjahr jahrgang année_de_naissance année_naissance año_de_nacimiento
        año_nacimiento ano_de_nascimento anno_di_nascita anno_nascita geboortejaar födelseår fødselsår rok_urodzenia
        год_рождения 出生年
    """,
    Target.BIRTH_MONTH: """
        birth_month month_of_birth month_birth birth_mon birth_mo birth_mm bmonth birth_date_month date_of_birth_month
        dob_month dob_mon dob_m dob_mm geburtsmonat mois_de_naissance mois_naissance mes_de_nacimiento mes_nacimiento
        mês_de_nascimento mese_di_nascita mese_nascita geboortemaand месяц_рождения 出生月
    """,
    Target.BIRTH_DAY: """
        day_of_birth day_birth birth_dd birth_dy birth_date_day date_of_birth_day dob_day dob_d dob_dd
        jour_de_naissance jour_naissance día_de_nacimiento día_nacimiento dia_de_nascimento giorno_di_nascita
        giorno_nascita geboortedag день_рождения
    """,
    Target.AGE: """
        age age_years age_in_years alter edad idade età leeftijd ålder wiek yaş umur возраст বয়স 年龄 年齢 나이
    """,
    Target.HOUSE_NUMBER: """
        house_number house_no house_num house_nr street_number street_no street_num building_number hausnummer haus_nr
        huisnr husnr
        hnr numéro_de_rue numéro_de_voie numero_civico civico número_exterior huisnummer husnummer nr_domu дом
    """,
    Target.STREET: """
        street street_name street_address road road_name address_line addr_line thoroughfare straße strasse str
        straße_und_hausnummer straße_hausnummer rue voie calle rua logradouro via straat straatnaam gata gatuadress gate
        addr_ln add_line gateadresse vejnavn katuosoite utdelningsadress
        vej ulica ulice utca strada sokak jalan улица вулиця οδός الشارع רחוב 街道
    """,
    Target.ADDRESS: """
        address addr full_address anschrift adresse dirección domicilio endereço morada indirizzo adres adress osoite
        postal_address adresse_postale postadress postadresse
        adresa alamat địa_chỉ адрес адреса διεύθυνση العنوان כתובת पता ঠিকানা 地址 住址 住所 주소
    """,
    Target.TOWN: """
        town city upazila suburb locality village municipality post_town town_city city_town ort wohnort stadt
        gemeinde ville commune localité ciudad localidad municipio población cidade localidade città comune woonplaats
        plaats stad postort poststed kaupunki miasto miejscowość město obec város oraș şehir kota thành_phố город
        sted bynavn postitoimipaikka upazilla thana উপজেলা থানা
        місто πόλη المدينة עיר शहर শহর 城市 市区町村 도시
    """,
    Target.POSTCODE: """
        postcode postal_code postal zip zip_code zipcode pcode pc pin_code eircode plz postleitzahl code_postal cp npa
        código_postal cod_postal cep cap postnummer postnr postinumero kod_pocztowy psč irányítószám posta_kodu kode_pos
        pstl_cd
        индекс почтовый_индекс індекс الرمز_البريدي מיקוד 邮编 邮政编码 郵便番号 우편번호
    """,
    Target.LOCALITY: "city_state_zip city_zip plz_ort plz_wohnort cp_ville code_postal_ville postcode_woonplaats",
    Target.PHONE: """
        phone telephone tel mobile cell cellphone cell_phone mobile_phone contact_number contact_no msisdn telefon
        মোবাইল ফোন যোগাযোগ
        telefonnummer handy mobil téléphone numéro_de_téléphone portable teléfono móvil celular telefone telemóvel
        cellulare telefoon telefoonnummer puhelin telepon điện_thoại телефон τηλέφωνο الهاتف טלפון 电话 手机 電話
        home_ph mob tfno tlf tél_portable tél_fixe mobiel mobiltelefon festnetz
        電話番号 전화번호
    """,
    Target.EMAIL: """
        email mail email_address email_addr e_mail_adresse courriel adresse_mail adresse_email correo
        correo_electrónico emailadres epost sähköposti eposta почта эл_почта электронная_почта البريد_الإلكتروني 邮箱
        电子邮件 メール 이메일
    """,
    Target.BIRTH_PLACE: """
        birth_place place_of_birth pob birth_city birth_town city_of_birth town_of_birth born_in geburtsort
        lieu_de_naissance lieu_naissance commune_de_naissance lugar_de_nacimiento lugar_nacimiento local_de_nascimento
        naturalidade luogo_di_nascita luogo_nascita comune_di_nascita geboorteplaats födelseort fødested
        lieu_naiss
        miejsce_urodzenia doğum_yeri tempat_lahir место_рождения 出生地
    """,
    # Only numbers that mean the same to every custodian. A hospital's own patient number is a record id.
    Target.IDENTIFIER: """
        ssn social_security soc_sec_id soc_sec nhs nhs_id chi health_number health_no health_id health_card
        health_insurance medicare medicare_id ihi nhi phn national_id national_identifier national_number
        national_insurance nino ni_number nid pps ppsn aadhaar identifier versichertennummer kvnr
        sozialversicherungsnummer svnr ahv nir nss numéro_de_sécurité_sociale dni nif curp rut cédula cpf cns
        codice_fiscale bsn personnummer fødselsnummer cpr henkilötunnus pesel rodné_číslo cnp tc_kimlik nik снилс
        nhs_no versichertennr no_sécu dni_nie hetu fnr
        身份证号 身份证号码 주민등록번호
    """,
    Target.TEXT: """
        text occupation profession job job_title free_text beruf profesión ocupación profissão professione beroep
    """,
    Target.FORMER_SURNAME: """
        maiden maiden_name nee birth_name birth_surname surname_at_birth geburtsname mädchenname nom_de_naissance
        nom_patronymique nom_marital
        nom_de_jeune_fille apellido_de_soltera meisjesnaam geboortenaam nazwisko_rodowe девичья_фамилия 旧姓
    """,
    Target.FORMER_GIVEN_NAME: "nickname preferred_name known_as",
}
# A whole name, or whichever half of one the other columns lack.
NAME = "name names nm nom nombre nome naam namn navn nimi nama ad tên الاسم שם नाम নাম 名前 이름"
# These have other meanings too (MI is a heart attack), so the values must bear them out.
AMBIGUOUS = "mi fn ln pc cp cap chi cns nir nid pps cell gate via str genre alter portable job text first last middle"
FORMER = (
    "former previous prev prior old earlier alias alternate alt aka früherer frühere ancien ancienne anterior vorige"
)
# Words that leave a header's meaning as it is.
NEUTRAL = """
    patient patients pat pt person persons pers client customer member student pupil participant subject respondent
    resident applicant voter employee citizen individual beneficiary paciente paziente patienten of the du del do des
    en eng english home residential residence res mailing current curr legal primary main usual registered personal
    code cd desc description text txt value std clean raw number num no nr dd mm yy yyyy ddmmyyyy yyyymmdd mmddyyyy
    রোগীর নম্বর নং
"""
# Words that show a column to be about someone or something else.
UNRELATED = """
    doctor doctors dr gp physician provider clinician consultant nurse surgeon practitioner referrer referring
    attending mother mothers father fathers parent parents guardian spouse partner wife husband kin nok emergency
    contact carer dependent dependant sponsor witness informant teacher manager agent author owner user
    staff interviewer operator insurer employer company business organisation organization org work office school
    hospital clinic practice facility site ward pharmacy lab branch bank billing product drug test file table form
    plan group household family band event visit admission admit discharge encounter service appointment death died
    dod marriage registration created updated modified entry entered start end issue expiry extract export report
    sample tax census survey hire enrolment state province county country region district nationality diagnosis diag
    icd procedure weight order rank status type flag verified consent unit flat apartment box fax ip title prefix
    suffix language religion race ethnicity arzt hausarzt mutter vater aufnahme entlassung sterbedatum land bundesland
    diagnose médecin mère père décès pays médico madre padre mãe pai ingreso alta estado provincia país arts moeder
    vader врач матери отца relative caregiver soundex metaphone angehöriger angehörige notfall notfallkontakt betreuer
    ehepartner arbeitgeber kontaktperson prévenir urgence conjoint tuteur traitant tutor familiar emergencia cónyuge
    huisarts contactpersoon noodgeval pårørende anhörig læge lege läkare
"""
# When an age was true.
DATES = "date dt year yr datum jahr fecha año data année дата তারিখ"
VISITS = "visit admission admit admitted encounter registration attendance consultation service sample test"
# Best first. A row's number is no id: it changes when the file is sorted.
IDS = (
    "record_id rec_id record_key record_number record_no row_id unique_id source_id local_id uid uuid guid",
    """
    id identifier key ref reference mrn urn medical_record_number hospital_number number no nr num code kennung nummer
    urno umrn ipp nhc patientennummer fallnummer identifiant matricule numéro identificador
    código codice идентификатор номер код আইডি 编号 番号 번호
    """,
)
ROW_NUMBERS = "row row_number row_no row_num rn line line_number index unnamed column seq sl_no s_no lfd_nr"
